package main

import (
	"fmt"
	"html"
	"regexp"
	"strings"
)

type kind struct {
	name   string
	rarity int // one image for this many of a common kind
	write  func(*author) string
}

var kinds = []kind{
	{"terminal", 1, func(a *author) string { return a.terminal(6 + a.IntN(10)) }},
	{"code", 1, (*author).code},
	{"ide", 1, (*author).ide},
	{"web", 1, (*author).web},
	{"table", 1, (*author).table},
	{"dialog", 1, (*author).dialog},
	{"chinese", 1, inChinese((*author).web, (*author).dialog, (*author).chat, (*author).chat)},
	{"mixed", 1, inChinese((*author).code, (*author).table, (*author).ide)},
	{"photo", 3, (*author).photo},
	{"long", 6, (*author).long},
	{"chat", 2, (*author).chat},
	{"small", 2, func(a *author) string { return pick(a, a.web, a.ide)() }},
}

func inChinese(pages ...func(*author) string) func(*author) string {
	return func(a *author) string {
		a.chinese = true
		return pick(a, pages...)(a)
	}
}

// themes give the ground, side pane, text, dim text, rule, accent, keyword and string colours.
var themes = []string{
	"#1f1f1f #181818 #cccccc #6e7681 #2b2b2b #0078d4 #569cd6 #ce9178",
	"#ffffff #f6f8fa #1f2328 #656d76 #d0d7de #1f883d #cf222e #0a3069",
	"#282a36 #21222c #f8f8f2 #6272a4 #44475a #7c5cc4 #ff79c6 #f1fa8c",
	"#fdf6e3 #eee8d5 #586e75 #93a1a1 #d9d2c2 #268bd2 #859900 #2aa198",
	"#002b36 #073642 #93a1a1 #657b83 #0d4a5a #cb4b16 #b58900 #2aa198",
	"#ffffff #f2f2f2 #333333 #8c8c8c #e5e5e5 #1677ff #0033b3 #067d17",
	"#000000 #1a1a1a #e0e0e0 #808080 #555555 #c50f1f #3b78ff #16c60c",
}

func (a *author) style() string {
	mono := []string{"DejaVu Sans Mono", "Liberation Mono", "JetBrains Mono", "Fira Code"}
	sans := []string{"Inter", "Roboto", "Liberation Sans", "DejaVu Sans"}
	if a.heldOut {
		mono, sans = append(mono, "Hack", "Hack", "Inconsolata", "Inconsolata"), append(sans, "Open Sans", "Open Sans", "Lato", "Cantarell")
	}
	var colours strings.Builder
	for i, colour := range strings.Fields(pick(a, themes...)) {
		fmt.Fprintf(&colours, "--%s:%s;", []string{"ground", "side", "text", "dim", "rule", "accent", "keyword", "string"}[i], colour)
	}
	return fmt.Sprintf(`<!doctype html><html lang=zh-CN><style>
		body { %s margin:0; width:fit-content; background:var(--ground); color:var(--text); font:%dpx/1.5 "%s", "%[4]s" }
		pre { margin:0; padding:10px; font:%[5]dpx/%.2[6]f "%[7]s", "%[4]s"; font-variant-ligatures:none }
		pre b { color:var(--keyword); font-weight:%[8]d } pre q { color:var(--string); quotes:none }
		pre em { color:var(--dim); font-style:%[9]s } small { color:var(--dim); font-size:.9em }
		i::before { content:attr(data-icon); font:normal 1.05em FontAwesome; display:inline-block; width:1.6em; color:var(--dim) }
		nav { background:var(--side); padding:8px 0; border-right:1px solid var(--rule) } nav div { padding:3px 24px 3px 12px }
		header { display:flex; gap:28px; padding:8px 14px; background:var(--side); border-bottom:1px solid var(--rule) }
		.tilted main { rotate:var(--tilt) } .row { display:flex } .on, button { background:var(--accent); color:#fff } main { padding:8px 24px; width:620px }
		button { font:inherit; border:0; border-radius:6px; padding:5px 16px; margin:4px }
		button.plain { background:none; color:inherit; border:1px solid var(--dim) }
		table { border-collapse:collapse; margin:12px } td { padding:6px 16px; white-space:nowrap }
		.grid td { border:1px solid var(--dim) } .ruled td { border-bottom:1px solid var(--rule) }
		.striped tr:nth-child(odd) { background:var(--side) } td .on { border-radius:1em; padding:2px 10px }
		</style>`, &colours, pick(a, 13, 14, 14, 16), pick(a, sans...), pick(a, "Noto Sans CJK SC", "Noto Sans CJK SC", "WenQuanYi Micro Hei"),
		pick(a, 12, 13, 14, 15, 16), pick(a, 1.2, 1.35, 1.5), pick(a, mono...), pick(a, 400, 400, 700), pick(a, "normal", "italic"))
}

func repeat(n int, write func(i int) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(write(i))
	}
	return all.String()
}

// icon returns a folder, file, gear, bell, user, house, lens, tick, box, chevron, chart or lock.
func (a *author) icon() string {
	return fmt.Sprintf(`<i data-icon="&#x%x;"></i>`, pick(a, 0xf07b, 0xf016, 0xf013, 0xf0f3, 0xf007, 0xf015, 0xf002, 0xf058, 0xf096, 0xf105, 0xf080, 0xf023))
}

var syntax = regexp.MustCompile(`(// |# |-- ).*|"[^"]*"|\b(def|func|return|if|for|const|let|class|ERROR|FAIL|error)\b|[<>&]`)

func highlight(line string) string {
	return syntax.ReplaceAllStringFunc(line, func(token string) string {
		tag := "b"
		switch token[0] {
		case '"':
			tag = "q"
		case '/', '#', '-':
			tag = "em"
		}
		return fmt.Sprintf("<%s>%s</%[1]s>", tag, html.EscapeString(token))
	})
}

func (a *author) terminal(lines int) string {
	return "<pre>" + repeat(lines, func(int) string {
		return "<div class=t>" + highlight(a.choose("terminal", "\n")) + "</div>"
	}) + "</pre>"
}

func (a *author) code() string {
	lines := strings.Split(a.choose("code", "\n====\n"), "\n")
	numbered, first, current := a.IntN(3) > 0, 1+a.IntN(200), a.IntN(2*len(lines))
	return "<pre>" + repeat(len(lines), func(i int) string {
		line, style := highlight(lines[i])+" ", ""
		if numbered {
			line = fmt.Sprintf(`<span style="color:var(--dim);margin-right:5px">%3d  </span>%s`, first+i, line)
		}
		if i == current {
			style = "background:var(--rule)"
		}
		return fmt.Sprintf(`<div class=t style="%s">%s</div>`, style, line)
	}) + "</pre>"
}

func (a *author) menu(item func() string) string {
	selected := a.IntN(8)
	return "<nav>" + repeat(5+a.IntN(5), func(i int) string {
		class := "t"
		if i == selected {
			class = "t on"
		}
		return fmt.Sprintf(`<div class="%s">%s%s</div>`, class, a.icon(), item())
	}) + "</nav>"
}

func header(items int, item func() string) string {
	return "<header class=t>" + repeat(items, func(int) string { return "<span>" + item() + " </span>" }) + "</header>"
}

func (a *author) ide() string {
	file := func() string { return a.value("file") }
	return "<div class=row>" + a.menu(file) + "<div>" + header(3, file) + a.code() + header(3, a.label) + a.terminal(4) + "</div></div>"
}

func (a *author) paragraphs(n int) string {
	return repeat(n, func(int) string { return "<p class=t>" + a.sentence() + " " + a.sentence() + "</p>" })
}

func (a *author) buttons() string {
	return "<div class=t><button class=plain>" + a.label() + "</button> <button>" + a.label() + "</button></div>"
}

func (a *author) web() string {
	return header(4, a.label) + "<div class=row>" + a.menu(a.label) + "<main><h1 class=t>" + a.label() + "</h1>" + a.paragraphs(2) +
		"<p class=t><a href=# style=color:var(--keyword)>" + a.sentence() + "</a></p>" + a.buttons() + "<p class=t><small>" + a.sentence() + "</small></main></div>"
}

func (a *author) table() string {
	columns := []string{pick(a, "{snake}", "{host}", "{file}"), pick(a, "{version}", "{ip}", "{hash}"), "{n}", pick(a, "${price}", "{price}%"), pick(a, "{date}", "{time}")}
	return "<table class=" + pick(a, "grid", "ruled", "striped") + "><tr class=t style=font-weight:700>" +
		repeat(len(columns)+1, func(int) string { return "<td>" + a.label() + " " }) +
		repeat(4+a.IntN(5), func(int) string {
			return "<tr class=t><td>" + a.fill(strings.Join(columns, " <td>")) + " <td><span class=on>" + a.label() + "</span>"
		}) + "</table>"
}

func (a *author) dialog() string {
	return `<div style="padding:30px;background:linear-gradient(135deg,#456,#a8b)">
		<div style="width:400px;padding:6px 22px 16px;border-radius:10px;background:var(--ground);box-shadow:0 6px 20px #0008">
		<h3 class=t>` + a.icon() + a.label() + "</h3>" + a.paragraphs(1) + "<p class=t><input type=checkbox " + pick(a, "checked", "") + "> " + a.label() + "</p>" + a.buttons() + "</div></div>"
}

func (a *author) chat() string {
	return "<main style=width:440px>" + repeat(5, func(i int) string {
		return fmt.Sprintf(`<div class=row style="gap:10px;margin:10px 0;flex-direction:%s">
			<div style="width:36px;height:36px;flex:none;border-radius:50%%;background:%s"></div>
			<div><small class=t>%s</small><div class="t %s" style="max-width:280px;padding:8px 12px;border-radius:8px;border:1px solid var(--rule)">%s</div></div></div>`,
			[]string{"row", "row-reverse"}[i%2], pick(a, "conic-gradient(teal,gold,teal)", "linear-gradient(#36c,#fc9)", "tomato"), a.label()+" "+a.value("time"), []string{"", "on"}[i%2], a.sentence())
	}) + "</main>"
}

func (a *author) photo() string {
	return fmt.Sprintf(`<div style="padding:40px;background:#544"><main style="background:#eee;color:#222;font-size:18px;--tilt:%.1fdeg;filter:blur(.5px)">%s</main></div>`,
		pick(a, -1.5, -0.8, 1, 1.5), a.paragraphs(3))
}

func (a *author) long() string {
	return "<main style=width:900px>" + repeat(14, func(int) string {
		return "<h2 class=t>" + a.label() + "</h2>" + a.paragraphs(2) + "<div style=background:var(--side)>" + a.code() + "</div>"
	}) + "</main>"
}
