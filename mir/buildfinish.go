package mir

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/source"
)

// Finish returns the function, verified, or the first mistake as an [*Error].
func (b *Builder[T]) Finish() (*Function, error) {
	b.enter()
	if err := b.checkComplete(); err != nil {
		return nil, err
	}
	file := b.print()
	docs, err := split(file)
	if err != nil {
		return nil, err
	}
	f, err := docs[len(docs)-1].Parse()
	if err == nil {
		err = f.Verify()
	}
	if err != nil {
		return nil, err
	}
	b.file = file
	return f, nil
}

func (d *draft) checkComplete() error {
	if d.name == "" || strings.ContainsFunc(d.name, func(r rune) bool { return r > 'z' || !isWordByte[r] && r != '.' && r != '$' }) {
		return d.errorAt(d.created, "the function's name is not a symbol", "pass NewBuilder a name of letters, digits, and any of _ . $ -")
	}
	if d.err != nil {
		return d.err
	}
	for _, block := range d.blocks {
		if !block.ended {
			return d.errorAt(block.site, "the block that is made here has no end", "end it with Jump, Branch or Return")
		}
	}
	return nil
}

// printedDraft is the text of a built function, with the call behind each line.
type printedDraft struct {
	draft   // only for its text
	offsets []int
	sites   []callSite
}

func (p *printedDraft) startLine(site callSite) {
	p.offsets, p.sites = append(p.offsets, len(p.text)), append(p.sites, site)
}

func (d *draft) print() *source.File {
	lines := slices.Clone(d.lines)
	slices.SortStableFunc(lines, func(a, b draftLine) int {
		if a.block != b.block {
			return cmp.Compare(d.blocks[a.block].rank, d.blocks[b.block].rank)
		}
		if a.leads == b.leads {
			return 0
		} else if a.leads {
			return -1
		}
		return 1
	})
	count := 1 + len(lines) + len(d.blocks) + len(d.phis)
	p := printedDraft{offsets: make([]int, 0, count), sites: make([]callSite, 0, count)}
	p.text, p.values = make([]byte, 0, len(d.text)+8*len(lines)+80*(2+len(d.blocks)+len(d.phis))), d.values
	p.startLine(d.created)
	p.write("---\nname: '" + d.name + "'\ntracksRegLiveness: true\n")
	if len(d.symbols) > 0 {
		p.write("frameInfo: { adjustsStack: true, hasCalls: true }\n")
	}
	p.write("body: |\n")
	for i, line := range lines {
		if i == 0 || line.block != lines[i-1].block {
			p.startBlock(d, line.block)
		}
		p.startLine(line.site)
		p.text = append(append(append(p.text, "    "...), d.text[line.start:line.end]...), '\n')
	}
	p.write("...\n")
	offsets, sites := p.offsets, p.sites
	return &source.File{Name: d.name, Text: string(p.text), Origin: func(offset int) (string, int) {
		return sites[sort.SearchInts(offsets, offset+1)-1].resolve()
	}}
}

func (p *printedDraft) startBlock(d *draft, number int32) {
	block := &d.blocks[number]
	p.startLine(block.site)
	p.write("  bb.#:\n", number)
	if succs := block.succs; len(succs) == 1 {
		p.write("    successors: %bb.#\n", succs[0].Block)
	} else if len(succs) == 2 {
		p.write("    successors: %bb.#(#), %bb.#(#)\n", succs[0].Block, int32(succs[0].Weight), succs[1].Block, int32(succs[1].Weight))
	}
	if number == 0 && d.params > 0 {
		p.write("    liveins: " + strings.Join(argumentRegs[:d.params], ", ") + "\n")
	}
	for _, index := range block.phis {
		phi := &d.phis[index]
		p.startLine(phi.site)
		p.write("    ")
		p.writeResult(phi.result)
		separator := "PHI"
		if len(phi.inputs) == 0 {
			p.write(separator)
		}
		for _, input := range phi.inputs {
			p.write(separator)
			p.write(" %#, %bb.#", input.value, input.from)
			separator = ","
		}
		p.write("\n")
	}
}
