package llvmir

// CallSite is the parts of a call, an invoke or a callbr.
type CallSite struct {
	Name   string // of the function, without the @; empty unless the call is direct
	Callee int32  // the last token before the arguments: for assembly, the constraints, which follow the template and a comma
	Result int32  // the last token of the result type
	Args   Range
	// Attributes follow the arguments. Bundles is what lies between the square brackets after those.
	Attributes, Bundles Range
	Asm                 bool
}

// CallSite takes a call apart. It reports false for any other instruction.
func (f *Function) CallSite(in *Instr) (site CallSite, ok bool) {
	if in.Op != Call && in.Op != Invoke {
		return site, false
	}
	// The arguments are the last brackets that follow a value. Those of attributes follow a word.
	args, start, end := int32(None), int32(None), in.Operands.End
	for at := in.Operands.First; at < end; at = f.Skip(at) {
		switch kind, before := f.Tokens[at].Kind, f.Tokens[at-1].Kind; {
		case kind == '(' && (before != Word || isConstantCallee(f.Text(at-1))):
			args = at
		case kind == Word && f.Text(at) == "asm":
			site.Asm, start = true, at
		case kind == Word && args != None && f.Text(at) == "to":
			end = at
		}
	}
	if args == None || args < in.Operands.First+2 {
		return site, false
	}
	site.Callee, site.Args = args-1, f.Inside(args)
	if !site.Asm {
		start = f.Value(Range{in.Operands.First + 1, args}).First
	}
	if site.Result = start - 1; f.Tokens[site.Result].Kind == ')' && f.Text(f.Tokens[site.Result].Match-1) != "addrspace" {
		site.Result = f.Tokens[site.Result].Match - 1 // the whole function type is spelled out
	}
	if f.Tokens[site.Callee].Kind == Global {
		site.Name = Unquote(f.Text(site.Callee)[1:])
	}
	site.Attributes, site.Bundles = Range{site.Args.End + 1, end}, Range{end, end}
	if last := f.Tokens[end-1]; last.Kind == ']' {
		site.Attributes.End, site.Bundles = last.Match, f.Inside(last.Match)
	}
	return site, true
}

func isConstantCallee(word string) bool { return word == "null" || word == "undef" || word == "poison" }

// Bundle returns the text of the operand bundle with a tag such as `"funclet"`, or "".
func (f *Function) Bundle(site CallSite, tag string) string {
	for rest := site.Bundles; !rest.Empty(); {
		var bundle Range
		if bundle, rest = f.Cut(rest); f.Text(bundle.First) == tag {
			return f.Source(bundle)
		}
	}
	return ""
}

// Attachment returns the text of the node that an instruction has under a name such as "!prof", or "".
func (f *Function) Attachment(in *Instr, name string) string {
	node := f.Source(f.attachment(in, name))
	if span, ok := f.Module.Metadata(node); ok {
		return f.Module.Text(span)
	}
	return node
}

func (f *Function) attachment(in *Instr, name string) (node Range) {
	for at := in.Operands.End; at+2 < in.End; at = f.Skip(at) {
		if f.Tokens[at].Kind == ',' && f.Text(at+1) == name {
			node, _ = f.Cut(Range{at + 2, in.End})
			return node
		}
	}
	return node
}

// Location returns the ", !dbg !7" of an instruction, or "".
func (f *Function) Location(in *Instr) string {
	node := f.attachment(in, "!dbg")
	if node.Empty() {
		return ""
	}
	return f.Source(Range{node.First - 2, node.End})
}
