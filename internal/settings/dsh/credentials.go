package dsh

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"

	"github.com/joho/godotenv"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
)

// Credentials returns the keys that DSH has stored, by name: those of its
// credentials file over those of the home's .env. The parsers' own messages
// can quote a key, so its errors never include them.
func (h Home) Credentials() (map[string]string, error) {
	keys, err := h.DotEnv()
	if err != nil {
		return nil, err
	}
	text, err := ReadFile(h.credentialsFile())
	if err != nil {
		return nil, err
	}
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf(`%s: it must be UTF-8 YAML with one "NAME: key" for each name`, h.credentialsFile())
	}
	stored := doc.Get()
	if version := doc.Get("version"); version != nil && version.ShortTag() == "!!int" {
		stored = doc.Get("refs") // DSH 0.1.1 and later
	}
	for name, value := range yamledit.Fields(stored) {
		if key := yamledit.Text(value); key != "" {
			keys[name] = key
		}
	}
	maps.DeleteFunc(keys, func(_, key string) bool { return key == "" })
	return keys, nil
}

// DotEnv returns the variables of the home's .env.
func (h Home) DotEnv() (map[string]string, error) {
	text, err := ReadFile(h.Path(".env"))
	if err != nil {
		return nil, err
	}
	variables, err := godotenv.UnmarshalBytes(notAssignment.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), nil))
	if err != nil {
		return nil, fmt.Errorf("%s: each line must be NAME=value, with its quotes closed", h.Path(".env"))
	}
	return variables, nil
}

// notAssignment matches a line of stray words. DSH skips such a line in .env,
// and godotenv would reject the whole file for it.
var notAssignment = regexp.MustCompile(`(?m)^[^="'\n]*$`)

// ReadFile reads a file that need not exist. A missing one gives nil.
func ReadFile(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
