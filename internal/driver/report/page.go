package report

import (
	"bufio"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"

	"github.com/tilecfg/tilecfg"
)

//go:embed page
var pageFiles embed.FS

// pageScripts are joined into one script. Only the last does anything when it is loaded.
var pageScripts = [...]string{"dom.js", "state.js", "overview.js", "lines.js", "chart.js", "listings.js", "keyboard.js", "main.js"}

// pageData is all that the scripts show.
type pageData struct {
	Title string `json:"title"`
	// Empty is shown if there are no functions.
	Empty     string         `json:"empty"`
	Functions []functionPage `json:"functions"`
}

// WritePage explains each function in a web page that needs no other file.
// The input reaches the page only as JSON, whose encoder escapes markup, and is shown only as text nodes.
func WritePage(w io.Writer, title string, results []*tilecfg.Result) error {
	data, files := pageData{Title: title, Empty: nothingToAllocate, Functions: []functionPage{}}, sources{}
	seen := map[string]int{}
	for _, result := range byOverhead(results) {
		page := pageOf(result, files)
		// A microkernel and its entry have one symbol, but need a URL each.
		if seen[result.Name]++; seen[result.Name] > 1 {
			page.Symbol += fmt.Sprint(" ", seen[result.Name])
		}
		data.Functions = append(data.Functions, page)
	}
	out := bufio.NewWriter(w) // keeps the first error for Flush
	fmt.Fprintf(out, "%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">", pageFile("page.html"), pageFile("page.css"))
	if err := json.NewEncoder(out).Encode(data); err != nil {
		return err
	}
	fmt.Fprint(out, "</script>\n<script>\n\"use strict\";\n")
	for _, name := range pageScripts {
		fmt.Fprintf(out, "%s\n", pageFile(name))
	}
	fmt.Fprint(out, "</script>\n")
	return out.Flush()
}

func pageFile(name string) []byte {
	content, _ := fs.ReadFile(pageFiles, "page/"+name) // it is compiled in
	return content
}
