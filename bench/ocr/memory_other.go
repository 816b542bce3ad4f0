//go:build !unix

package main

import "os"

// peakMemory returns zero: the system does not report it for a process that has ended.
func peakMemory(*os.ProcessState) int64 { return 0 }
