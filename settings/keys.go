package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Keys resolves the names that settings give to secrets.
type Keys struct {
	stored, dotEnv, own map[string]string
	// storedFirst follows DSH 0.2.1 and later, where a stored key outranks an exported one.
	storedFirst bool
}

// LoadKeys reads DSH's credentials and the product's own.
func LoadKeys(home dsh.Home) (Keys, error) {
	stored, errStored := home.Credentials()
	dotEnv, errDotEnv := home.DotEnv()
	own, errOwn := readCredentials(CredentialsFile(home))
	release, _ := dsh.ReleaseOf(home.Version()) // without DSH, the environment comes first
	return Keys{stored, dotEnv, own, release.StoredKeysFirst}, cmp.Or(errStored, errDotEnv, errOwn)
}

// The places that a key may come from.
var (
	ofEnvironment = message.New("key_of_environment", "the environment")
	ofDSH         = message.New("key_of_dsh", "DSH's credentials")
	ofOurOwn      = message.New("key_of_our_own", "dsh-vision's credentials")
)

// Lookup returns a key and says where it was found. Both are empty for a key
// that is not set.
func (k Keys) Lookup(name string) (key string, source message.Message) {
	places := []struct {
		key    string
		source message.Message
	}{
		{os.Getenv(name), ofEnvironment},
		{k.stored[name], ofDSH},
		{k.dotEnv[name], ofDSH},
		{k.own[name], ofOurOwn},
	}
	if k.storedFirst {
		places[0], places[1] = places[1], places[0]
	}
	for _, place := range places {
		if key := strings.TrimSpace(place.key); key != "" {
			return key, place.source
		}
	}
	return "", message.Message{}
}

// IsOwn reports whether the key in force under a name is one that SaveKey can replace.
func (k Keys) IsOwn(name string) bool {
	outranking, _ := Keys{stored: k.stored, dotEnv: k.dotEnv}.Lookup(name)
	return outranking == "" && k.own[name] != ""
}

// SaveKey writes a key to the product's private credentials file. An empty
// key removes the name.
func SaveKey(home dsh.Home, name, key string) error {
	if err := os.MkdirAll(StateDir(home), 0o700); err != nil {
		return err
	}
	path := CredentialsFile(home)
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	keys, err := readCredentials(path)
	if err != nil {
		return err
	}
	keys[name] = key
	if key == "" {
		delete(keys, name)
	}
	text, err := yaml.Marshal(keys)
	if err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(text)); err != nil {
		return err
	}
	return os.Chmod(path, 0o600)
}

// CredentialsFile is where SaveKey writes.
func CredentialsFile(home dsh.Home) string {
	return filepath.Join(StateDir(home), "credentials.yaml")
}

func readCredentials(path string) (map[string]string, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var keys map[string]string
	if yaml.Unmarshal(text, &keys) != nil {
		// The parser's own message could quote a key.
		return nil, fmt.Errorf(`%s: each line must be "NAME: key"`, path)
	}
	if keys == nil {
		keys = map[string]string{}
	}
	return keys, nil
}
