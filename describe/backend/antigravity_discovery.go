package backend

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// languageServer is the running part of the IDE that takes conversations. Its
// port and token change whenever the IDE restarts, so each call looks again.
type languageServer struct {
	ProcessID      int
	ExecutablePath string
	CommandLine    string
	Home           string

	token string
	port  int
}

// These scripts travel on a command line, so they hold no double quotes.
const (
	findServerScript = `Get-CimInstance Win32_Process -Filter 'Name=''language_server.exe''' |
		Where-Object { $_.CommandLine -match 'antigravity' -and $_.CommandLine -match '--csrf_token' } |
		Select-Object -First 1 ProcessId, ExecutablePath, CommandLine, @{n='Home'; e={$env:USERPROFILE}} |
		ConvertTo-Json -Compress`

	// Of the server's ports, the one for agentapi answers the HTTP/2 preface with
	// a SETTINGS frame (type 4). Only Windows can reach its own loopback.
	findPortScript = `$end = -join [char[]](13, 10, 13, 10);
		$preface = [Text.Encoding]::ASCII.GetBytes('PRI * HTTP/2.0' + $end + 'SM' + $end);
		foreach ($port in %s) {
			$client = New-Object Net.Sockets.TcpClient;
			try {
				$client.ReceiveTimeout = 1500; $client.Connect('127.0.0.1', $port);
				$stream = $client.GetStream(); $stream.Write($preface, 0, $preface.Length);
				$frame = New-Object byte[] 9;
				if ($stream.Read($frame, 0, 9) -ge 4 -and $frame[3] -eq 4) { $port; break }
			} catch {} finally { $client.Close() }
		}; exit 0`
)

func findLanguageServer(ctx context.Context) (languageServer, error) {
	var server languageServer
	found, err := powerShell(ctx, findServerScript)
	if err != nil {
		return server, err
	}
	_ = json.Unmarshal(found, &server) // nothing is printed when there is no such process
	token := regexp.MustCompile(`--csrf_token[ ="]+([0-9a-fA-F-]{20,})`).FindStringSubmatch(server.CommandLine)
	if token == nil {
		return server, failure(Unreachable, "antigravity_down", "Antigravity is not running: start it and sign in")
	}
	server.token = token[1]

	sockets, err := systemTool(ctx, "netstat.exe", "-ano", "-p", "tcp")
	if err != nil {
		return server, err
	}
	if ports := listeningPorts(string(sockets), server.ProcessID); len(ports) > 0 {
		answer, err := powerShell(ctx, fmt.Sprintf(findPortScript, strings.Join(ports, ",")))
		if err != nil {
			return server, err
		}
		server.port, _ = strconv.Atoi(strings.TrimSpace(string(answer)))
	}
	if server.port == 0 {
		return server, failure(Unreachable, "antigravity_starting", "Antigravity is running but takes no connections yet: wait, or restart it")
	}
	return server, nil
}

// listeningPorts reads netstat's table. Windows translates the word LISTENING,
// so a listener is known by having no peer.
func listeningPorts(table string, processID int) []string {
	var ports []string
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 5 || fields[2] != "0.0.0.0:0" || fields[len(fields)-1] != strconv.Itoa(processID) {
			continue
		}
		if port, found := strings.CutPrefix(fields[1], "127.0.0.1:"); found {
			ports = append(ports, port)
		}
	}
	return ports
}
