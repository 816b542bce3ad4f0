package document

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// lastPageNumber keeps a mistyped range from filling memory.
const lastPageNumber = 100_000

// ParsePages reads a list of pages such as "1-3,7", and returns them in order,
// each once. An empty list gives nil, which means every page.
func ParsePages(spec string) ([]int, error) {
	// Chinese keyboards and word processors type these.
	plain := strings.NewReplacer("，", ",", "、", ",", "–", "-", "—", "-", "－", "-").Replace(spec)
	if strings.TrimSpace(plain) == "" {
		return nil, nil
	}
	var pages []int
	for item := range strings.SplitSeq(strings.TrimRight(plain, ", "), ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(strings.TrimSpace(from))
		last, errLast := strconv.Atoi(strings.TrimSpace(to))
		if errFirst != nil || errLast != nil || first < 1 || last < first || last > lastPageNumber {
			return nil, fmt.Errorf("%q is not a page or a rising range of pages from 1 to %d; write them like 1-3,7", strings.TrimSpace(item), lastPageNumber)
		}
		for page := first; page <= last; page++ {
			pages = append(pages, page)
		}
		slices.Sort(pages)
		pages = slices.Compact(pages)
	}
	return pages, nil
}

// choose returns the numbers of the pages to read from a document of count pages.
func (o Options) choose(count int) ([]int, error) {
	limit := cmp.Or(o.MaxPages, 200)
	for _, page := range o.Pages {
		if page < 1 || page > count {
			return nil, unreadable("no_such_page", "the PDF has no page %d; choose from pages 1 to %d", page, count)
		}
	}
	switch {
	case len(o.Pages) > limit:
		return nil, unreadable("too_many_chosen_pages", "%d pages are chosen, past the limit of %d; choose fewer", len(o.Pages), limit)
	case len(o.Pages) > 0:
		return o.Pages, nil
	case count > limit:
		return nil, unreadable("too_many_pages", "the PDF has %d pages, past the limit of %d; split it or choose some of its pages", count, limit)
	case count < 1:
		return nil, unreadable("no_pages", "the PDF has no pages; export it again")
	}
	all := make([]int, count)
	for i := range all {
		all[i] = i + 1
	}
	return all, nil
}
