package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	dshagent "github.com/dsh-vision/dsh-vision/internal/agents/dsh"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// daemonOf describes the background server. If the settings are wrong it comes
// with the error, at the address where it last ran, if it has.
func daemonOf(sources settings.Sources) (daemon.Daemon, error) {
	dir := settings.StateDir(sources.Home)
	server := daemon.Daemon{
		Home: string(sources.Home), Dir: dir, Version: version(),
		Command: []string{executable(), "serve", "--background", "--log", daemon.LogFile(dir), "--config", sources.Config},
		Env:     append(os.Environ(), "DSH_HOME="+string(sources.Home)),
	}
	s, err := settings.Load(sources)
	if err != nil {
		server.Listen = server.LastListen()
		return server, err
	}
	server.Listen, server.Needs = s.Listen, func() []string { return variablesRead(sources.Home, s) }
	return server, nil
}

// likelyListen is where a server may still be running on its last good
// settings, when the present ones do not load.
func likelyListen(sources settings.Sources, last string) string {
	var written string
	text, _ := os.ReadFile(sources.File()) // a missing file says nothing
	if doc, err := yamledit.Parse(text); err == nil {
		written = yamledit.Text(doc.Get(), "listen")
	}
	withoutFile, err := settings.LoadDraft(sources, nil)
	if err != nil {
		withoutFile = settings.Defaults()
	}
	return cmp.Or(os.Getenv("DSH_VISION_LISTEN"), last, written, withoutFile.Listen)
}

// variablesRead lists the entries of our environment that hold a key or a setting.
func variablesRead(home dsh.Home, s *settings.Settings) []string {
	read := dshagent.VariablesRead(home, s)
	var entries []string
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value != "" && slices.Contains(read, name) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// executable is this program by the path that it was called by. Unlike the path
// that links lead to, that one stays the same when a package manager upgrades it.
func executable() string {
	if path, err := exec.LookPath(os.Args[0]); err == nil {
		if path, err = filepath.Abs(path); err == nil {
			return path
		}
	}
	path, _ := os.Executable() // if it is empty, starting it says so
	return path
}
