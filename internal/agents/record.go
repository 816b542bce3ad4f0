package agents

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Recorded is what every agent's record holds.
type Recorded struct {
	// Minimal keeps the tool out of the agent's conversations.
	Minimal bool `json:"minimal,omitempty"`
	// OwnsProgram is set if setup put the program at ProgramPath, and not the user.
	OwnsProgram bool `json:"linked"`
}

// ReadRecord returns a record of what setup did, and its text. Before setup both
// are empty. undo says what the user must do by hand if the record is lost.
func ReadRecord[R any](path, undo string) (record R, text []byte, err error) {
	var none R
	if text, err = dsh.ReadFile(path); err != nil || text == nil {
		return none, nil, err
	}
	if err := json.Unmarshal(text, &record); err != nil {
		return none, nil, fmt.Errorf("%s is damaged (%w); restore it from a backup, or delete it and %s by hand", path, err, undo)
	}
	return record, text, nil
}

// RecordText returns a record as it is saved.
func RecordText(record any) []byte {
	text, _ := json.MarshalIndent(record, "", "  ") // no record holds anything that cannot be encoded
	return append(text, '\n')
}

// Digest returns the SHA-256 by which a record knows a file, a folder or a key.
func Digest[T string | []byte](text T) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
