package tool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/analyze"
)

// folder is a place that the tool may read from, with its symlinks resolved.
type folder struct {
	path        string
	skipsHidden bool
}

// readAllowed reads a file if it lies in one of dirs, or is a crop. The tool runs outside the
// agent's sandbox, so this is all that stands between a model and the disk.
func readAllowed(path string, dirs []string, crops string, limit int64) ([]byte, error) {
	home, _ := os.UserHomeDir()
	path = expand(analyze.PathIn(path), home)
	if !filepath.IsAbs(path) {
		return nil, fmt.Errorf("%q is neither an image id nor an absolute path; this tool does not know your working folder", path)
	}
	resolved := resolve(analyze.OnDisk(path))
	folders := append(allowedFolders(dirs, home), folder{path: resolve(crops)})
	if dirs == nil {
		folders = append(folders, projectAround(resolved, resolve(home))...)
	}
	in, inside, ok := locate(resolved, folders)
	if !ok {
		return nil, fmt.Errorf("%s is outside the folders that the allowedImageDirs setting permits; read the image with your own tool, and pass the id from its description", path)
	}

	// The root keeps a symlink that is swapped in just now from leading outside.
	root, err := os.OpenRoot(in.path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	switch info, err := root.Stat(inside); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s; check the path", path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return nil, fmt.Errorf("%s is not a file; give the path of an image or a document", path)
	}
	file, err := root.Open(inside)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return analyze.ReadInput(file, limit)
}

func allowedFolders(dirs []string, home string) []folder {
	var folders []folder
	if dirs == nil {
		dirs = []string{os.TempDir()}
		if runtime.GOOS == "darwin" {
			dirs = append(dirs, "/tmp") // macOS has two
		}
		if filepath.Dir(home) != home { // a service account's home can be the root
			folders = append(folders, folder{resolve(home), true})
		}
	}
	for _, dir := range dirs {
		folders = append(folders, folder{resolve(expand(dir, home)), false})
	}
	return folders
}

// projectAround returns the project outside home that holds a path, if there is one.
// It is the folder that the agent started in, or a repository: DSH's workspace need not be where it started.
func projectAround(path, home string) []folder {
	working, _ := os.Getwd()
	working = resolve(working)
	for dir := filepath.Dir(path); filepath.Dir(dir) != dir && !within(home, dir) && !within(dir, home); dir = filepath.Dir(dir) {
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		if err == nil || dir == working {
			return []folder{{path: dir}}
		}
	}
	return nil
}

func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// locate applies the rule of the deepest folder around a path, since the home
// and temporary folders can lie inside one another.
func locate(path string, folders []folder) (in folder, inside string, ok bool) {
	for _, candidate := range folders {
		if relative, err := filepath.Rel(candidate.path, path); err == nil && filepath.IsLocal(relative) && len(candidate.path) > len(in.path) {
			in, inside, ok = candidate, relative, true
		}
	}
	return in, inside, ok && (!in.skipsHidden || !isHidden(inside))
}

// isHidden reports whether a path is in a hidden folder directly in home, where programs keep their secrets.
func isHidden(inHome string) bool {
	first, _, _ := strings.Cut(inHome, string(filepath.Separator))
	hiddenBySystem := map[string]string{"darwin": "Library", "windows": "AppData"}[runtime.GOOS]
	return strings.EqualFold(first, hiddenBySystem) || first != "." && strings.HasPrefix(first, ".")
}

// resolve follows symlinks as far as the path exists, so that a refusal does
// not tell whether a file is there.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path = filepath.Clean(path); filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

func expand(path, home string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}
