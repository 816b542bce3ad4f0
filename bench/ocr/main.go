// Command ocr scores dsh-vision's OCR beside stock Tesseract, in one run, on a
// folder of NAME.png and NAME.txt. An image's kind is NAME up to its last dash.
//
//	go run ./bench/ocr [-binary dsh-vision] [-v] FOLDER
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func main() {
	binary := flag.String("binary", "dsh-vision", "the program to score")
	verbose := flag.Bool("v", false, "print a row for each image, not each kind")
	flag.Parse()
	if err := compare(*binary, flag.Arg(0), *verbose); err != nil {
		log.Fatal(err)
	}
}

// tally adds up the results of one program.
type tally struct {
	images, found, tokens int
	errorRates            float64
	cpu                   time.Duration
	peak                  int64
}

func (t *tally) add(truth, output string, process *os.ProcessState) {
	found, tokens := exactTokens(truth, output)
	t.images, t.found, t.tokens = t.images+1, t.found+found, t.tokens+tokens
	t.errorRates += errorRate(truth, output)
	t.cpu += process.UserTime() + process.SystemTime()
	t.peak = max(t.peak, peakMemory(process))
}

func (t *tally) String() string {
	return fmt.Sprintf("%6.2f %7.1f %6.2f %5d", t.errorRates/float64(t.images), 100*float64(t.found)/float64(max(t.tokens, 1)),
		t.cpu.Seconds()/float64(t.images), t.peak>>20)
}

func compare(binary, folder string, verbose bool) error {
	images, _ := filepath.Glob(filepath.Join(folder, "*.png"))
	if len(images) == 0 {
		return fmt.Errorf("no PNG files in %q; make some with go run ./bench/ocr/render", folder)
	}
	rows, overall := map[string]*[2]tally{}, new([2]tally)
	for _, image := range images {
		truth, err := os.ReadFile(strings.TrimSuffix(image, ".png") + ".txt")
		if err != nil {
			return err
		}
		name := strings.TrimSuffix(filepath.Base(image), ".png")
		if dash := strings.LastIndex(name, "-"); dash > 0 && !verbose {
			name = name[:dash]
		}
		if rows[name] == nil {
			rows[name] = new([2]tally)
		}
		stock := exec.Command("tesseract", image, "stdout", "-l", "eng+chi_sim")
		stock.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
		for i, cmd := range []*exec.Cmd{exec.Command(binary, "ocr", image), stock} {
			output, err := cmd.Output()
			if err != nil {
				return fmt.Errorf("%s: %w", cmd, err)
			}
			rows[name][i].add(string(truth), string(output), cmd.ProcessState)
			overall[i].add(string(truth), string(output), cmd.ProcessState)
		}
	}

	const columns = " CER % exact %  CPU s   MiB"
	fmt.Printf("%-16s  %-27s   stock tesseract\n%-12s %3s  %s   %[5]s  CPU ratio\n", "", "dsh-vision", "", "n", columns)
	show := func(name string, row *[2]tally) {
		fmt.Printf("%-12s %3d  %s   %s  %9.2f\n", name, row[0].images, &row[0], &row[1], row[0].cpu.Seconds()/row[1].cpu.Seconds())
	}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		show(name, rows[name])
	}
	show("overall", overall)
	return nil
}
