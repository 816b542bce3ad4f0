package console

import (
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"
)

//go:embed web
var web embed.FS

// servePage adds a route for each of the page's files, so that no folder is listed.
func servePage(router chi.Router) {
	_ = fs.WalkDir(web, "web", func(name string, entry fs.DirEntry, _ error) error { // embedded files cannot fail
		if !entry.IsDir() {
			path := pagePath + strings.TrimSuffix(strings.TrimPrefix(name, "web/"), "index.html")
			router.Get(path, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, name) })
		}
		return nil
	})
}
