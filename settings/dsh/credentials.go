package dsh

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
)

// Credentials returns the keys of DSH's credentials file, by name. The parser's
// own message can quote a key, so its errors never include that.
func (h Home) Credentials() (map[string]string, error) {
	text, err := ReadFile(h.credentialsFile())
	if err != nil {
		return nil, err
	}
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf(`%s: it must be UTF-8 YAML, with plain spaces and one "NAME: key" for each name`, h.credentialsFile())
	}
	stored := doc.Get()
	if refs := doc.Get("refs"); doc.Get("version") != nil && (refs == nil || refs.Kind == yaml.MappingNode) {
		stored = refs // DSH 0.1.1 and later
	}
	keys := map[string]string{}
	for name, value := range yamledit.Fields(stored) {
		if key := yamledit.Text(value); key != "" {
			keys[name] = key
		}
	}
	return keys, nil
}

// assignment is a line of .env as Node reads it for DSH. Go's dotenv libraries
// differ: they expand a "$" in a key, and reject a file for a line that Node skips.
var assignment = regexp.MustCompile(`(?m)^[ \t]*(?:export )?([^=#\s]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|\x60([^\x60]*)\x60|([^#\n]*))`)

// DotEnv returns the variables of the home's .env.
func (h Home) DotEnv() (map[string]string, error) {
	text, err := ReadFile(h.Path(".env"))
	variables := map[string]string{}
	for _, match := range assignment.FindAllStringSubmatch(strings.TrimPrefix(string(text), "\ufeff"), -1) {
		variables[match[1]] = cmp.Or(match[2], match[3], match[4], strings.TrimSpace(match[5]))
	}
	return variables, err
}

// ReadFile reads a file that need not exist. A missing one gives nil.
func ReadFile(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
