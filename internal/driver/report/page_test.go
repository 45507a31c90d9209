package report_test

import (
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
)

var screenshots = flag.String("screenshots", "", "save pictures of the page in this `folder`")

const testdata = "testdata/"

// root is the project's folder, from which the tests name their sources.
var root, _ = filepath.Abs("../../..")

// explainC allocates a C file, or the standard input for "-", as explain does.
func explainC(t *testing.T, path, stdin string) []*tilecfg.Result {
	t.Helper()
	t.Chdir(root)
	ir := llvmtest.Run(t, "clang-22", stdin, "-O2", "-g", "-fno-discard-value-names",
		"-mamx-int8", "-mamx-bf16", "-S", "-emit-llvm", "-x", "c", path, "-o", "-")
	results, err := tilecfg.RunIR(io.Discard, strings.NewReader(ir), tilecfg.Options{Explain: true})
	require.NoError(t, err)
	return results
}

func openKernel(t *testing.T, path string) tab {
	t.Helper()
	b := newTab(t)
	b.open(filepath.Base(path), explainC(t, testdata+path, ""))
	return b
}

// straightMIR is a function that loads and stores some tiles, with a call between the two if it is to spill.
func straightMIR(name string, tiles int, spills bool) string {
	var body strings.Builder
	for i := range tiles {
		fmt.Fprintf(&body, "    %%t%d:tile = PTILELOADDV %%r, %%r, $rdi, 1, $rsi, 0, $noreg\n", i)
		if spills {
			body.WriteString("    CALL64pcrel32 &\"<img src=x>\", csr_64, implicit $rsp, implicit $ssp\n")
		}
		fmt.Fprintf(&body, "    PTILESTOREDV %%r, %%r, $rdi, 1, $rsi, 1024, $noreg, %%t%d\n", i)
	}
	return "---\nname: '" + name + "'\nbody: |\n  bb.0:\n    %r:gr16 = MOV16ri 16\n" + body.String() + "    RET 0\n...\n"
}

func openThirty(t *testing.T) tab {
	t.Helper()
	var text strings.Builder
	for i := range 30 {
		text.WriteString(straightMIR(fmt.Sprint("f", i), 1+i, i == 17))
	}
	b := newTab(t)
	b.open("k.mir", allocate(t, text.String(), tilecfg.Options{FileName: "k.mir"}))
	return b
}

func TestPageOpensOnTheFunctionsByOverhead(t *testing.T) {
	b := openThirty(t)
	names := b.texts("#overview td:first-child")
	require.Len(t, names, 30)
	assert.Equal(t, "f17", names[0])
	assert.Contains(t, b.texts("#overview td:last-child")[0], "call to <img src=x>")
	assert.Empty(t, b.texts("#function"))
}

func TestPageKeepsItsStateInTheURL(t *testing.T) {
	b := openThirty(t)
	requireShown := func(name string, tiles int) {
		t.Helper()
		b.waitFor(`document.title.startsWith("` + name + ` ")`)
		require.Equal(t, []string{name}, evaluate[[]string](b, `[document.querySelector("select").value]`))
		require.Len(t, b.texts("#rows .row.own"), 2*tiles)
	}
	b.click("#overview a", "f17")
	requireShown("f17", 18)
	b.do(chromedp.Focus("#functions"))
	b.press(kb.ArrowDown)
	requireShown("f0", 1)
	evaluate[bool](b, "history.back(), true")
	requireShown("f17", 18)

	b.click("#rows .written", "%t1")
	b.click("nav a", "Input")
	b.waitFor(`!document.getElementById("input").hidden`)
	lit, chosen := b.texts(".lit"), b.texts(".chosen")
	require.Contains(t, lit, "%t1")
	b.do(chromedp.Reload())
	assert.Equal(t, lit, b.texts(".lit"))
	assert.Equal(t, chosen, b.texts(".chosen"))

	evaluate[bool](b, `location.hash = "function=f3&row=999&tile=-1&line=x&tab=constructor", true`)
	requireShown("f3", 4)
	assert.Empty(t, b.texts(".chosen, .lit"))
}

func TestPageLeadsWithTheWorstLine(t *testing.T) {
	b := openKernel(t, "faults/tiles-in-indexed-array.c")
	assert.Regexp(t, `^tiles-in-indexed-array.c:18.*__tile_dpbssd\(&c\[t\].* of c\[\]: c stays in memory.*constant bounds`, b.texts(".card")[0])
	b.click(".card", ".c:21")
	assert.Contains(t, b.texts("#source .chosen")[0], "__tile_stored")
	assert.Equal(t, []string{"21"}, b.texts("#rows .chosen .number"))
}

func TestPageLightsTheWholeLifeOfATile(t *testing.T) {
	b := openKernel(t, "kernels/cold_call.c")
	b.click("#rows .written", "c01")
	operations := b.texts("#rows .row:has(.lit:not(.kept)) .number + span")
	assert.Subset(t, operations, []string{"tilezero", "tdpbssd", "spill c01", "reload", "tilestored"})
	for _, name := range b.texts("#rows .written.lit") {
		assert.Equal(t, "c01", name)
	}
	assert.NotContains(t, b.texts("#rows .written:not(.lit)"), "c01")
	assert.Contains(t, strings.Join(b.texts("#source .lit"), "\n"), "__tile_dpbssd(&c01")
	assert.Contains(t, b.texts("#rows .row.cold .number + span"), "spill c01")
	assert.NotContains(t, b.texts("#rows .row.cold .number + span"), "tdpbssd")
	b.click("#rows .written", "c01")
	assert.Empty(t, b.texts(".lit"))
}

func TestPageWorksByKeyboard(t *testing.T) {
	b := openThirty(t)
	b.press(kb.Tab, kb.Tab, kb.Tab, kb.Enter)
	b.waitFor(`document.title.startsWith("f17 ")`)
	tabTo := func(selector string) {
		t.Helper()
		for range 20 {
			if evaluate[bool](b, "document.activeElement.matches(`"+selector+"`)") {
				return
			}
			b.press(kb.Tab)
		}
		require.Fail(t, "Tab does not reach "+selector)
	}
	tabTo(".card")
	b.press(kb.ArrowDown, kb.ArrowDown)
	assert.Equal(t, b.texts(".card")[1:2], b.texts(".card.chosen:focus"))
	tabTo("#source")
	b.press(kb.End)
	assert.Contains(t, b.texts("#source .chosen")[0], "RET")
	tabTo("#chart")
	b.press(kb.Home, kb.ArrowDown, kb.Enter)
	assert.Equal(t, []string{"tileloadd"}, b.texts("#rows .chosen .number + span"))
	assert.Contains(t, b.texts("#rows .lit"), "%t0")
	b.press(kb.Escape)
	assert.Empty(t, b.texts(".lit, .chosen"))
	b.press(kb.End, kb.ArrowUp, kb.ArrowRight)
	assert.Contains(t, b.texts("#rows .lit"), "%t17")
	assert.True(t, evaluate[bool](b, `document.querySelector("#rows .chosen").getBoundingClientRect().bottom <= innerHeight`))
}

// cutOff lists the elements that are wider than their room, or that stick out of the window, and labels that overlap their pane.
const cutOff = `[
	...[...document.querySelectorAll("html, header *, main, main *")].filter(e => e.checkVisibility() && e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1),
	...[...document.querySelectorAll("section, #terms, .pane")].filter(e => e.getBoundingClientRect().bottom > innerHeight + 1),
	...[...document.querySelectorAll(".labels")].filter(e => e.getBoundingClientRect().bottom > e.nextElementSibling.getBoundingClientRect().top),
].map(e => e.outerHTML.slice(0, 200))`

func TestNothingIsCutOff(t *testing.T) {
	b := newTab(t)
	for _, path := range []string{
		"kernels/cold_call.c", "kernels/gemm_3x3.c", "kernels/tails_min.c", "kernels/runtime_shapes.c", "kernels/flash_attention.c",
		"faults/tiles-behind-a-pointer.c", "faults/tiles-in-indexed-array.c",
	} {
		b.open(filepath.Base(path), explainC(t, testdata+path, ""))
		evaluate[bool](b, `document.querySelectorAll(".chunk").forEach(e => e.style.contentVisibility = "visible"), true`)
		assert.Empty(t, evaluate[[]string](b, cutOff), path)
		if filepath.Base(path) == "cold_call.c" {
			b.click("#rows .row.reload .written", "c01")
		}
		var backgrounds []string
		for _, scheme := range []string{"light", "dark"} {
			b.useScheme(scheme)
			backgrounds = append(backgrounds, evaluate[string](b, "getComputedStyle(document.body).backgroundColor"))
			if *screenshots != "" {
				b.saveScreenshot(filepath.Join(*screenshots, filepath.Base(path)+"-"+scheme+".png"))
			}
		}
		assert.NotEqual(t, backgrounds[0], backgrounds[1])
	}
}

func TestPageKeepsTextAsText(t *testing.T) {
	b := newTab(t)
	b.open("<img src=x>", explainC(t, testdata+"explain/markup.c", ""))
	assert.Contains(t, strings.Join(b.texts("#source .line"), "\n"), `// </script><img src=x onerror="document.title = 1"> <!--`)
	assert.Empty(t, b.texts("img"))

	const name = "</script><img src=x>&a=#%"
	b.open("k.mir", allocate(t, straightMIR(name, 1, true)+straightMIR("other", 1, false), tilecfg.Options{}))
	b.click("#overview a", name)
	b.waitFor(`!document.getElementById("function").hidden`)
	assert.Equal(t, name, evaluate[string](b, `document.querySelector("select").value`))
	assert.Empty(t, b.texts("img"))
	assert.Zero(t, evaluate[int](b, `performance.getEntriesByType("resource").length`))
}

func TestPageOfFixedRegistersSaysSo(t *testing.T) {
	b := newTab(t)
	b.open("k.c", explainC(t, "-", "#include <immintrin.h>\nvoid f(void *p) { _tile_loadd(0, p, 64); _tile_stored(0, p, 128); }"))
	assert.Contains(t, b.texts("#overview")[0], "nothing to allocate")
	assert.Empty(t, b.texts("section, select"))
}

func TestLongChartIsLaidOutOnlyWhereItIsSeen(t *testing.T) {
	b := newTab(t)
	_, err := chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	require.NoError(t, err)
	b.open("k.mir", allocate(t, straightMIR("long", 2500, false), tilecfg.Options{}))
	evaluate[bool](b, "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(true))))")
	measured, err := chromedp.Call(b.ctx, performance.GetMetrics, struct{}{})
	require.NoError(t, err)
	for _, metric := range measured.Metrics {
		if metric.Name == "TaskDuration" {
			t.Logf("the page has opened in %.2f s of CPU time", metric.Value)
		}
	}
	assert.Greater(t, evaluate[int](b, `document.querySelectorAll("#rows .row").length`), 5000)
	assert.Less(t, evaluate[int](b, `[...document.querySelectorAll("#rows .row")].filter(e => e.checkVisibility({contentVisibilityAuto: true})).length`), 500)
	b.do(chromedp.Focus("#chart"))
	b.press(kb.End)
	b.waitFor(`document.querySelector("#rows .chosen").getBoundingClientRect().bottom <= innerHeight`)
	assert.Equal(t, []string{"release"}, b.texts("#rows .chosen .number + span"))
}
