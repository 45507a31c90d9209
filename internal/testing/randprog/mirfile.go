package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// MIR returns one file of SSA machine IR with a function for each program, named by [Symbol].
// It is in the form that llc has at either cut, for code that is not position-independent.
func MIR(programs ...Program) string {
	var file text
	file.line("--- |\n  %s\n...", strings.ReplaceAll(mirModule(programs), "\n", "\n  "))
	for i, p := range programs {
		p.Features &^= onlyInIR
		w := newMIRWriter(p.generate(Symbol(i)))
		if p.Features.Has(DebugValues) {
			w.debugOperands = fmt.Sprintf("$noreg, !%d, !DIExpression(), debug-location !%d", debugScope(i)+1, debugScope(i)+2)
		}
		w.body()
		w.header(&file, Symbol(i))
		file.line("body:             |%s...", w.String())
	}
	return file.String()
}

// debugScope is the number of a function's metadata. Its one variable and its one location follow.
func debugScope(function int) int { return 4 + 3*function }

// mirModule declares what the machine functions refer to. It has debug information whether they use it or not.
func mirModule(programs []Program) string {
	var module text
	module.line("%s\n%s", triple, externals)
	if slices.ContainsFunc(programs, func(p Program) bool { return p.Features.Has(EndingMemory) }) {
		module.line("%s", keyedPage)
	}
	for i := range programs {
		module.line(`define void @%s(ptr %%in, ptr %%out, i32 %%m, i32 %%n, i32 %%k) #0 !dbg !%[2]d {
  unreachable
}
!%[2]d = distinct !DISubprogram(name: "%[1]s", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!%[3]d = !DILocalVariable(name: "v", scope: !%[2]d)
!%[4]d = !DILocation(line: 1, scope: !%[2]d)`, Symbol(i), debugScope(i), debugScope(i)+1, debugScope(i)+2)
	}
	return module.String() + `attributes #0 = { nounwind "target-features"="` + targetFeatures + `" }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "random.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})`
}

// header writes the keys that describe the body, which must have been written.
func (w *mirWriter) header(file *text, symbol string) {
	file.line("---\nname:            %s\nalignment:       16\ntracksRegLiveness: true\nregisters:", symbol)
	for id, class := range w.classes {
		file.line("  - { id: %d, class: %s, preferred-register: '' }", id, class)
	}
	file.line("liveins:")
	calls, allocates := false, false
	for v := range w.all {
		calls = calls || v.op == opCall || v.op == opFill
		allocates = allocates || v.op == opAllocate
		if v.op == opParam {
			file.line("  - { reg: '%s', virtual-reg: '%s' }", mirParams[v.imm], w.registers[v.id])
		}
	}
	file.line("frameInfo:\n  maxAlignment:    1\n  adjustsStack:    %t\n  hasCalls:        %t", calls || allocates, calls)
	stack := "           []"
	if allocates {
		stack = "\n  - { id: 0, type: variable-sized, alignment: 1 }"
	}
	file.line("fixedStack:      []\nstack:%s\ncallSites:       []\nconstants:       []", stack)
	file.line("machineFunctionInfo:\n  amxProgModel:    ManagedRA")
	if len(w.jumpTables) > 0 {
		file.line("jumpTable:\n  kind:            block-address\n  entries:")
	}
	for id, table := range w.jumpTables {
		file.line("    - id:              %d\n      blocks:          [ %s ]", id, joinBlocks(table, func(b *block) string {
			return fmt.Sprintf("'%%bb.%d'", b.id)
		}))
	}
}

func joinBlocks(blocks []*block, describe func(*block) string) string {
	descriptions := make([]string, len(blocks))
	for i, b := range blocks {
		descriptions[i] = describe(b)
	}
	return strings.Join(descriptions, ", ")
}

func (w *mirWriter) blockHeader(b *block) {
	w.line("\n  bb.%d:", b.id)
	var distinct []*block
	for _, succ := range b.succs {
		if !slices.Contains(distinct, succ) {
			distinct = append(distinct, succ)
		}
	}
	if len(distinct) > 0 {
		w.line("    successors: %s", joinBlocks(distinct, func(succ *block) string {
			return fmt.Sprintf("%%bb.%d(0x%08x)", succ.id, probability(b, succ))
		}))
	}
	if b.id == 0 {
		w.line("    liveins: %s", strings.Join(mirParams, ", "))
	} else if b.flagsLiveIn {
		w.line("    liveins: $eflags")
	}
	if len(distinct) > 0 || b.id == 0 || b.flagsLiveIn {
		w.line("  ")
	}
}

func probability(from, to *block) (sum int64) {
	const certain = int64(1) << 31
	exit := from.code[len(from.code)-1]
	for i, succ := range from.succs {
		switch {
		case succ != to:
		case exit.op == opBranch:
			sum += certain / 256 * int64([]int{exit.imm, 256 - exit.imm}[i])
		default:
			sum += certain / int64(len(from.succs))
		}
	}
	return sum
}
