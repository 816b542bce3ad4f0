// Command ocr scores dsh-vision's OCR beside stock Tesseract, in one run, on a
// folder of images. Each has its text in NAME.txt, and its kind is then NAME less
// its number; or keys.json has {"NAME": {"kind": "...", "keys": ["..."]}}.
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
	"slices"
	"time"
)

func main() {
	binary := flag.String("binary", "dsh-vision", "the program to score")
	verbose := flag.Bool("v", false, "print a row for each image, not each kind, and the keys that are missed")
	flag.Parse()
	if err := compare(*binary, flag.Arg(0), *verbose); err != nil {
		log.Fatal(err)
	}
}

// tally adds up the results of one program.
type tally struct {
	images, found, tokens int
	errorRates            []float64
	cpu                   time.Duration
	peak                  int64
}

func (t *tally) add(s sample, output string, process *os.ProcessState) {
	found, tokens := len(s.Keys)-len(missedKeys(s.Keys, output)), len(s.Keys)
	if s.truth != "" {
		found, tokens = exactTokens(s.truth, output)
		t.errorRates = append(t.errorRates, errorRate(s.truth, output))
	}
	t.images, t.found, t.tokens = t.images+1, t.found+found, t.tokens+tokens
	t.cpu += process.UserTime() + process.SystemTime()
	t.peak = max(t.peak, peakMemory(process))
}

func (t *tally) String() string {
	errorRate, sum := "-", 0.0
	for i, rate := range t.errorRates {
		sum += rate
		errorRate = fmt.Sprintf("%.2f", sum/float64(i+1))
	}
	return fmt.Sprintf("%6s %7.1f %6.2f %5d", errorRate, 100*float64(t.found)/float64(max(t.tokens, 1)),
		t.cpu.Seconds()/float64(t.images), t.peak>>20)
}

func compare(binary, folder string, verbose bool) error {
	samples, err := samplesIn(folder)
	if err != nil {
		return err
	}
	rows, overall, together := map[string]*[2]tally{}, new([2]tally), exec.Command(binary, "ocr")
	for _, s := range samples {
		name, image := s.Kind, s.image
		if verbose {
			name = s.name
		}
		together.Args = append(together.Args, image)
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
			rows[name][i].add(s, string(output), cmd.ProcessState)
			overall[i].add(s, string(output), cmd.ProcessState)
			if missed := missedKeys(s.Keys, string(output)); verbose && i == 0 && len(missed) > 0 {
				fmt.Printf("%s lacks %q\n", name, missed)
			}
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

	// An engine that stays running starts once for all the images, as it does in the server.
	if err := together.Run(); err != nil {
		return fmt.Errorf("%s: %w", binary, err)
	}
	warm := together.ProcessState.UserTime() + together.ProcessState.SystemTime()
	fmt.Printf("All in one process: %.2f s of CPU an image, a ratio of %.2f\n", warm.Seconds()/float64(len(samples)), warm.Seconds()/overall[1].cpu.Seconds())
	return nil
}
