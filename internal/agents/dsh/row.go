package dsh

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/yamledit"
)

const (
	rowID = "mcp-dsh-vision"
	// serverName makes the tool mcp__vision__see_image.
	serverName = "vision"
	// DSH keeps DSH_HOME and every key from an MCP server's environment. Naming
	// variables here would miss the key of each describer that is added later.
	passEnvironment = "({...process.env})"
)

// addRow has DSH start "dsh-vision mcp", which starts the server. last is the
// row of the previous run, whose other fields the user may have changed.
func (c *connector) addRow(last *yaml.Node) error {
	if c.hasRow(startsUs) {
		return nil // the user's own; DSH crashes on a repeated row
	}
	name := serverName
	if c.hasRow(func(row *yaml.Node) bool { return yamledit.Text(row, "config", "serverName") == serverName }) {
		name = "dsh-" + serverName
	}
	args := []string{"mcp"}
	if c.Sources.Config != "" {
		args = append(args, "--config", c.Sources.Config)
	}
	row, err := yamledit.Parse([]byte(encode(last)))
	if err != nil {
		return err
	}
	for _, field := range []struct {
		path  yamledit.Path
		value any
	}{
		{yamledit.Path{"id"}, rowID},
		{yamledit.Path{"name"}, "@deepseek-ai/dsh-mcp-client"},
		{yamledit.Path{"config", "serverName"}, name},
		{yamledit.Path{"config", "transport"}, "stdio"},
		{yamledit.Path{"config", "command"}, agents.ProgramPath(c.Home)},
		{yamledit.Path{"config", "args"}, flowList(args...)},
		{yamledit.Path{"config", "env"}, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!js", Style: yaml.TaggedStyle, Value: passEnvironment}},
	} {
		if err := row.Set(field.path, field.value); err != nil {
			return err
		}
	}
	return c.Docs[c.Home.PatchFile()].Append(nil, map[string][]*yaml.Node{"insert": {row.Get()}})
}

func removeRow(doc *yamledit.Doc) error {
	path, row := findRow(doc, isOurs)
	if row == nil {
		return nil
	}
	if len(yamledit.Items(doc.Get(path[:2]...))) == 1 {
		path = path[:1]
	}
	return doc.Delete(path)
}

// hasRow looks among the rows that any of DSH's files inserts.
func (d *draft) hasRow(match func(row *yaml.Node) bool) bool {
	return slices.ContainsFunc(d.Home.ConfigFiles(), func(file string) bool {
		_, row := findRow(d.section(file, "").doc, match)
		return row != nil
	})
}

// findRow looks among the rows that a patch file inserts.
func findRow(doc *yamledit.Doc, match func(row *yaml.Node) bool) (yamledit.Path, *yaml.Node) {
	for i, patch := range yamledit.Items(doc.Get()) {
		rows := yamledit.Items(patch, "insert")
		if j := slices.IndexFunc(rows, match); j >= 0 {
			return yamledit.Path{i, "insert", j}, rows[j]
		}
	}
	return nil, nil
}

func isOurs(row *yaml.Node) bool { return yamledit.Text(row, "id") == rowID }

func startsUs(row *yaml.Node) bool {
	return isOurs(row) || agents.IsProgram(yamledit.Text(row, "config", "command"))
}
