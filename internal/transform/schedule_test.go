package transform

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/alias"
	"github.com/tilecfg/tilecfg/internal/format/calls"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/internal/transform/schedule"
	"github.com/tilecfg/tilecfg/internal/transform/verify"
	"github.com/tilecfg/tilecfg/palette"
	"github.com/tilecfg/tilecfg/tileir"
)

type facts struct {
	*calls.Function
	*alias.Analysis
}

func factsOf(f *llvmir.Function) facts {
	effects := calls.New(f.Module, nil).In(f)
	return facts{effects, alias.New(effects)}
}

func scheduled(t testing.TB, f *llvmir.Function) (*llvmir.Function, schedule.Order) {
	t.Helper()
	costs := tileir.DefaultCosts()
	var blocks []schedule.Block
	for _, b := range f.Graph.Postorder() {
		blocks = append(blocks, schedule.Block{Node: b, Registers: palette.Tiles})
	}
	order := schedule.Choose(f, factsOf(f), &costs, blocks)
	if order == nil {
		return f, nil
	}
	after, err := order.Apply(f)
	require.NoError(t, err)
	require.NoError(t, verify.Scheduled(f, after, order, factsOf(f)), "%s", after)
	return after, order
}

// block writes a function from words: "a" loads a, "c=z+a*b" is a dot product, "!c" stores c, and z is a zero.
// Any other word is a key of scalars.
func block(words string) string {
	scalars := map[string]string{
		"CALL": "call void @opaque()", "WRITE": "store i128 1, ptr %in", "FENCE": "fence seq_cst", "LOCAL": "store i8 1, ptr %local",
		"DEBUG": "#dbg_value(ptr %in, !0, !DIExpression(), !1)",
	}
	const call, shape = "call x86_amx @llvm.x86.", ".internal(i16 16, i16 64"
	lines := []string{"define void @f(ptr %in, ptr noalias %out) {", "%local = alloca i8", "%z = " + call + "tilezero" + shape + ")"}
	for i, word := range strings.Fields(words) {
		tiles := strings.FieldsFunc(word, func(c rune) bool { return strings.ContainsRune("=+*!", c) })
		switch {
		case scalars[word] != "":
			lines = append(lines, scalars[word])
		case word[0] == '!':
			lines = append(lines, fmt.Sprintf("call void @llvm.x86.tilestored64%s, ptr %%out, i64 64, x86_amx %%%s)", shape, tiles[0]))
		case len(tiles) == 1:
			lines = append(lines, fmt.Sprintf("%%%d = getelementptr i8, ptr %%in, i64 %[1]d", i+1),
				fmt.Sprintf("%%%s = %stileloadd64%s, ptr %%%d, i64 64)", word, call, shape, i+1))
		default:
			lines = append(lines, fmt.Sprintf("%%%s = %stdpbf16ps%s, i16 64, x86_amx %%%s, x86_amx %%%s, x86_amx %%%s)", tiles[0], call, shape, tiles[1], tiles[2], tiles[3]))
		}
	}
	return strings.Join(lines, "\n  ") + "\n  ret void\n}\ndeclare void @opaque()\n"
}

// outline lists the loads and dot products by name, and the stores as block takes them.
func outline(f *llvmir.Function) string {
	var words []string
	for i := range f.Instrs {
		switch name, _, args := f.Callee(&f.Instrs[i]); {
		case strings.Contains(name, "tilestored"):
			words = append(words, "!"+f.Text(args.End - 1)[1:])
		case strings.Contains(name, "tileload"), strings.Contains(name, "tdp"):
			words = append(words, f.Instrs[i].Name[1:])
		}
	}
	return strings.Join(words, " ")
}

func TestSchedule(t *testing.T) {
	const dots = " p=z+a*x q=z+a*y r=z+b*x s=z+b*y"
	for name, row := range map[string]struct{ words, want string }{
		"loads in the order of use":     {"x y a b" + dots, "x a p y q b r s"},
		"past debug info":               {"x DEBUG y a DEBUG b" + dots, "x a p y q b r s"},
		"past a write to other memory":  {"x y LOCAL a b" + dots, "x a p y q b r s"},
		"not past a write":              {"x y WRITE a b" + dots, "x y a b p q r s"},
		"not past a call":               {"x y CALL a b" + dots, "x y a b p q r s"},
		"not past a fence":              {"x y FENCE a b" + dots, "x y a b p q r s"},
		"a store before an overwrite":   {"a x p=z+a*x q=p+a*x !p !q", "a x p !p q !q"},
		"a factor before an overwrite":  {"a x p=z+a*x q=p+a*x r=z+p*x !q !r", "a x p r q !q !r"},
		"nothing to gain, nothing done": {"x a p=z+a*x y q=z+a*y !p !q", "x a p y q !p !q"},
	} {
		after, _ := scheduled(t, parse(t, block(row.words)))
		assert.Equal(t, row.want, outline(after), name)
	}
}

// product writes a block of sums in the order of a plain matrix product: all of them are live until the last step.
func product(rows, columns, steps int) string {
	var words []string
	for k := range steps {
		for j := range columns {
			words = append(words, fmt.Sprintf("b%d.%d", j, k))
		}
		for i := range rows {
			words = append(words, fmt.Sprintf("a%d.%d", i, k))
			for j := range columns {
				sum := fmt.Sprintf("c%d.%d.%d", i, j, k-1)
				if k == 0 {
					sum = "z"
				}
				words = append(words, fmt.Sprintf("c%d.%d.%d=%s+a%[1]d.%[3]d*b%[2]d.%[3]d", i, j, k, sum))
			}
		}
	}
	for i := range rows * columns {
		words = append(words, fmt.Sprintf("!c%d.%d.%d", i/columns, i%columns, steps-1))
	}
	return block(strings.Join(words, " "))
}

func TestManySumsAreFinishedInGroups(t *testing.T) {
	text := rewrite(t, product(4, 4, 4), func(f *llvmir.Function) *llvmir.Function {
		after, _ := scheduled(t, f)
		return after
	})
	words := strings.Fields(outline(parse(t, text)))
	assert.Less(t, slices.Index(words, "!c0.0.3"), slices.Index(words, "c3.3.0"), "the first sum is stored before the last is begun")
	requireValid(t, text)
}

func TestScheduleRandomPrograms(t *testing.T) {
	var programs []randprog.Program
	for seed := range uint64(150) {
		programs = append(programs, randprog.Random(seed, randprog.AllForIR))
	}
	changed := 0
	text := rewrite(t, randprog.IR(programs...), func(f *llvmir.Function) *llvmir.Function {
		after, order := scheduled(t, f)
		if order != nil {
			changed++
		}
		return after
	})
	assert.Greater(t, changed, 30)
	requireValid(t, text)
}

func TestCheckerRejectsWrongOrders(t *testing.T) {
	f := parse(t, block("a WRITE x p=z+a*x CALL q=z+a*x !p !q"))
	find := func(text string) int {
		return slices.IndexFunc(f.Instrs, func(in llvmir.Instr) bool { return strings.Contains(f.Source(in.Range), text) })
	}
	// move puts the instruction with one text in the place of that with another.
	move := func(what, where string) (*llvmir.Function, schedule.Order) {
		order := make(schedule.Order, len(f.Instrs))
		for i := range order {
			order[i] = int32(i)
		}
		order = slices.Insert(slices.Delete(order, find(what), find(what)+1), find(where), int32(find(what)))
		after, err := order.Apply(f)
		require.NoError(t, err)
		return after, order
	}
	for cause, moves := range map[string][][2]string{
		"write to its memory": {{"%a =", "store i128"}},
		"before its operand":  {{"%p =", "%x ="}, {"%x =", "%3 ="}},
		"has been passed":     {{"%q =", "@opaque"}, {"%p =", "@opaque"}},
		"with effects":        {{"x86_amx %q", "x86_amx %p"}},
	} {
		for _, m := range moves {
			after, order := move(m[0], m[1])
			assert.ErrorContains(t, verify.Scheduled(f, after, order, factsOf(f)), cause, m)
		}
	}
	after, order := move("%z =", "%x =")
	require.NoError(t, verify.Scheduled(f, after, order, factsOf(f)))
	swapped := parse(t, replace(t, after.String(), "x86_amx %a, x86_amx %x", "x86_amx %x, x86_amx %a"))
	assert.ErrorContains(t, verify.Scheduled(f, swapped, order, factsOf(f)), "has changed")
	order[1] = order[0]
	assert.ErrorContains(t, verify.Scheduled(f, after, order, factsOf(f)), "stands for no instruction")
}
