package irformat

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/tileir"
)

// lifted returns the model of a function with a body, in which "zero %r" stands for a tile of %r rows that is stored.
func lifted(t *testing.T, body string) *Function {
	t.Helper()
	var text strings.Builder
	text.WriteString("declare void @rare() cold\ndeclare void @usual()\ndefine void @f(ptr %p, i32 %x, i32 %y, i1 %c) {\nentry:\n")
	for line := range strings.Lines(body + "\n") {
		if rows, ok := strings.CutPrefix(strings.TrimSpace(line), "zero "); ok {
			tile := "%tile." + rows[1:]
			line = tile + " = call x86_amx @llvm.x86.tilezero.internal(i16 " + rows + ", i16 64)\n" +
				"call void @llvm.x86.tilestored64.internal(i16 " + rows + ", i16 64, ptr %p, i64 64, x86_amx " + tile + ")\n"
		}
		text.WriteString(line)
	}
	module, err := Open(source.New("f.ll", text.String()+"}\n"), Options{Border: func(bool) tileir.Border { return tileir.ReleaseConfig }})
	require.NoError(t, err)
	f, err := new(Worker).Prepare(module, &module.Units[0], nil)
	require.NoError(t, err)
	return f
}

// rows returns what the model knows of the rows of each zero, in the order of the text.
func rows(f *Function) (names []string) {
	for _, block := range f.Model.Blocks {
		for _, in := range block.Instrs {
			if in.Op == tileir.Zero {
				names = append(names, f.Model.ValueName(f.Model.RootOf(in.Args[0])))
			}
		}
	}
	return names
}

func TestSizesThatAreEqualHaveOneRoot(t *testing.T) {
	for name, test := range map[string]struct {
		body string
		want []string
	}{
		"through casts": {`
			%a = trunc i32 %x to i8
			%b = zext i8 %a to i16
			%f = freeze i32 %x
			%m = and i32 %f, 255
			%d = trunc i32 %m to i16
			zero %b
			zero %d`, []string{"%x", "%x"}},
		"but not through fewer bits than a byte": {`
			%a = trunc i32 %x to i4
			%b = zext i4 %a to i16
			zero %b`, []string{"%b"}},
		"constants": {`
			%a = shl i32 3, 2
			%b = call i32 @llvm.umin.i32(i32 %a, i32 -1)
			%less = icmp slt i32 -1, %b
			%s = select i1 %less, i32 %b, i32 1
			%d = trunc i32 %s to i16
			zero %d`, []string{"12"}},
		"the same arithmetic": {`
			%a = sub i32 %x, %y
			%b = sub i32 %x, %y
			%o = sub i32 %y, %x
			%n = sub nsw i32 %x, %y
			%a16 = trunc i32 %a to i16
			%b16 = trunc i32 %b to i16
			%o16 = trunc i32 %o to i16
			%n16 = trunc i32 %n to i16
			zero %a16
			zero %b16
			zero %o16
			zero %n16`, []string{"%a", "%a", "%o", "%n"}},
		"but not in branches side by side": {`
			%x16 = trunc i32 %x to i16
			br i1 %c, label %left, label %right
			left:
			%a = add i16 %x16, 1
			zero %a
			ret void
			right:
			%b = add i16 %x16, 1
			zero %b`, []string{"%a", "%b"}},
		"a phi of one value": {`
			%a = trunc i32 %x to i16
			br label %loop
			loop:
			%b = phi i16 [ %a, %entry ], [ %b, %loop ]
			zero %b
			br i1 %c, label %loop, label %done
			done:`, []string{"%x"}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, test.want, rows(lifted(t, test.body+"\nret void"))) })
	}
}

func TestOnlyArithmeticThatCannotFaultIsPure(t *testing.T) {
	for expression, want := range map[string]tileir.Op{
		"udiv exact i32 %x, 4": tileir.Pure, "call i32 @llvm.smin.i32(i32 %x, i32 16)": tileir.Pure, "select i1 %c, i32 %x, i32 %y": tileir.Pure,
		"udiv i32 %x, %y": tileir.Opaque, "sdiv i32 %x, -1": tileir.Opaque, "urem i32 %x, 0": tileir.Opaque, "load i32, ptr %p": tileir.Opaque,
	} {
		f := lifted(t, "%a = "+expression+"\n%b = trunc i32 %a to i16\nzero %b\nret void")
		assert.Equal(t, want, f.Model.Blocks[0].Instrs[0].Op, expression)
	}
}

func TestOddsOfABranch(t *testing.T) {
	for name, test := range map[string]struct {
		test, attachment, taken string
		want                    float64
	}{
		"unknown":     {"icmp slt i32 %x, %y", "", "call void @usual()\nret void", 0.5},
		"zero":        {"icmp eq i32 %x, 0", "", "ret void", 3.0 / 8},
		"positive":    {"icmp sgt i32 %x, 0", "", "ret void", 5.0 / 8},
		"cold":        {"icmp sgt i32 %x, 0", "", "br label %on\non:\ncall void @rare()\nret void", 1.0 / 17},
		"unreachable": {"icmp sgt i32 %x, 0", "", "unreachable", 0},
		"profile":     {"icmp eq i32 %x, 0", `, !prof !{!"branch_weights", !"expected", i32 9, i32 1}`, "ret void", 0.9},
	} {
		f := lifted(t, "%r = trunc i32 %x to i16\nzero %r\n%t = "+test.test+"\nbr i1 %t, label %yes, label %no"+test.attachment+"\nno:\nret void\nyes:\n"+test.taken)
		succs := f.Model.Blocks[0].Succs
		assert.InDelta(t, test.want, float64(succs[0].Weight)/float64(succs[0].Weight+succs[1].Weight), 0.001, name)
	}
}

func TestTripCounts(t *testing.T) {
	for _, test := range []struct {
		start, step, goesOn string
		want                uint32
	}{
		{"0", "1", "ne i32 %next, 3", 3}, {"0", "16", "ult i32 %next, 50", 4}, {"0", "16", "ult i32 %i, 48", 4},
		{"8", "-2", "sgt i32 %next, 0", 4}, {"0", "1", "sle i32 %next, 3", 4},
		{"0", "2", "ne i32 %next, 3", 0}, {"%x", "1", "ne i32 %next, 3", 0}, {"0", "1", "ne i32 %next, %y", 0},
	} {
		f := lifted(t, "%r = trunc i32 %x to i16\nbr label %loop\nloop:\n%i = phi i32 [ "+test.start+", %entry ], [ %next, %loop ]\nzero %r\n"+
			"%next = add i32 %i, "+test.step+"\n%t = icmp "+test.goesOn+"\nbr i1 %t, label %loop, label %done\ndone:\nret void")
		assert.Equal(t, test.want, f.Model.Blocks[1].Trips, "%+v", test)
	}
}
