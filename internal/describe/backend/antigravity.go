package backend

// AntigravityConfig locates the Antigravity IDE from WSL. Paths are as WSL
// sees them, such as /mnt/c/Users/me.
type AntigravityConfig struct {
	WindowsHome string `yaml:"windowsHome,omitempty"`
	Executable  string `yaml:"executable,omitempty"`
	Workspace   string `yaml:"workspace,omitempty"`
	ProjectID   string `yaml:"projectId,omitempty"`
	BrainDir    string `yaml:"brainDir,omitempty"`
}
