package report_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/driver/report"
)

// chromium is one browser for all tests, which starts when the first needs it.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

func startChromium(path string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true), chromedp.Flag("hide-scrollbars", false))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	chromium.ctx, chromium.err = ctx, chromedp.Do(ctx)
	chromium.stop = func() {
		stop()
		stopAllocator()
	}
}

// tab is a window of 1280x720.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	chromium.once.Do(func() { startChromium(path) })
	require.NoError(t, chromium.err)
	ctx, closeTab := chromedp.NewContext(chromium.ctx)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	t.Cleanup(func() {
		closeTab()
		cancel()
	})
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 720))
	return b
}

// open shows the page of some results.
func (b tab) open(title string, results []*tilecfg.Result) {
	b.t.Helper()
	var page strings.Builder
	require.NoError(b.t, report.WritePage(&page, title, results))
	path := filepath.Join(b.t.TempDir(), "page.html")
	require.NoError(b.t, os.WriteFile(path, []byte(page.String()), 0o666))
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: path}).String()))
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

func evaluate[T any](b tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, script)
	return value
}

// texts returns the text of each element that matches and is not hidden.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, "[...document.querySelectorAll(`"+selector+"`)].filter(e => e.checkVisibility()).map(e => e.textContent.trim())")
}

// waitFor returns once an expression is true, as it is some time after a change of the URL.
func (b tab) waitFor(condition string) {
	b.t.Helper()
	evaluate[bool](b, "new Promise(done => { const look = () => ("+condition+") ? done(true) : setTimeout(look, 10); look(); })")
}

// click uses the mouse on the first element that matches and has a text.
func (b tab) click(selector, text string) {
	b.t.Helper()
	at := evaluate[[2]float64](b, "(async () => {"+
		"const e = [...document.querySelectorAll(`"+selector+"`)].find(e => e.textContent.includes(`"+text+"`));"+
		"e.scrollIntoView({block: 'nearest'}); await new Promise(requestAnimationFrame);"+
		"const box = e.getClientRects()[0]; return [box.x + box.width / 2, box.y + box.height / 2]; })()")
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b tab) press(keys ...string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

func (b tab) useScheme(scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	require.NoError(b.t, err)
}

func (b tab) saveScreenshot(path string) {
	b.t.Helper()
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(path, picture, 0o666))
}
