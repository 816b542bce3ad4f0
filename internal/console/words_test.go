package console

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

var blank = regexp.MustCompile(`%[a-z1-9]`)

// checkPhrasebook wants a translation for each key, with as many blanks as its English has, and for no other.
func checkPhrasebook(t *testing.T, name string, english map[string]string) {
	t.Helper()
	var book map[string]string
	text, err := web.ReadFile("web/zh/" + name)
	if err == nil {
		err = json.Unmarshal(text, &book)
	}
	if err != nil || len(english) == 0 {
		t.Fatalf("%d phrases were found; %v", len(english), err)
	}
	for key, format := range english {
		switch chinese, ok := book[key]; {
		case !ok:
			t.Errorf("zh/%s lacks %q: %q", name, key, format)
		case len(blank.FindAllString(format, -1)) != len(blank.FindAllString(chinese, -1)):
			t.Errorf("%q and %q differ in their blanks", format, chinese)
		}
	}
	for key := range book {
		if english[key] == "" {
			t.Errorf("zh/%s has %q, which is never said", name, key)
		}
	}
}

func TestThePagesWordsAreAllTranslated(t *testing.T) {
	scripts, _ := fs.Glob(web, "web/js/*.js")
	english := map[string]string{}
	for _, script := range scripts {
		source, _ := web.ReadFile(script)
		for _, call := range regexp.MustCompile(`\bt\("([^"]+)"`).FindAllSubmatch(source, -1) {
			english[string(call[1])] = string(call[1])
		}
	}
	checkPhrasebook(t, "page.json", english)
}

func TestTheServersCodesAreAllTranslated(t *testing.T) {
	nodes := productSource(t)
	// A message is made by a call to any function that takes a code and a format.
	codeAt := map[string]int{}
	for _, node := range nodes {
		if function, ok := node.(*ast.FuncDecl); ok {
			var names []string
			for _, field := range function.Type.Params.List {
				for _, name := range field.Names {
					names = append(names, name.Name)
				}
			}
			if at := slices.Index(names, "code"); at >= 0 && slices.Contains(names, "format") {
				codeAt[function.Name.Name] = at
			}
		}
	}
	english := map[string]string{}
	for _, node := range nodes {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		at, makesMessage := codeAt[calledName(call)]
		if !makesMessage || len(call.Args) < at+2 || constantText(call.Args[at]) == "" { // or else it passes its own code on
			continue
		}
		code, format := constantText(call.Args[at]), constantText(call.Args[at+1])
		if other, used := english[code]; used && other != format || format == "" {
			t.Errorf("the code %s stands for %q and for %q", code, other, format)
		}
		english[code] = format
	}
	checkPhrasebook(t, "server.json", english)
}

// productSource returns every node of the product's Go files.
func productSource(t *testing.T) (nodes []ast.Node) {
	for _, folder := range []string{"cache", "describe", "internal", "ocr", "proxy", "settings"} {
		err := filepath.WalkDir(testenv.Path(folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err == nil {
				nodes = slices.AppendSeq(nodes, ast.Preorder(file))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return nodes
}

// calledName is empty for a New or an Errorf of another package than message.
func calledName(call *ast.CallExpr) string {
	switch called := call.Fun.(type) {
	case *ast.Ident:
		if !called.IsExported() {
			return called.Name
		}
	case *ast.SelectorExpr:
		if from, _ := called.X.(*ast.Ident); !called.Sel.IsExported() || from.String() == "message" {
			return called.Sel.Name
		}
	}
	return ""
}

// constantText returns the value of string literals that are added together, or "".
func constantText(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.BinaryExpr:
		return constantText(expression.X) + constantText(expression.Y)
	case *ast.BasicLit:
		text, _ := strconv.Unquote(expression.Value)
		return text
	}
	return ""
}
