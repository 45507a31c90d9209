package reason

import (
	"github.com/tilecfg/tilecfg/internal/analysis/program"
)

// ShapeName spells a shape. A size that is known only at run time is in brackets, so that "[%18]x64" does not read as 18 rows.
func (f *Finder) ShapeName(shape program.Shape) string {
	if f.shapeNames[shape] == "" {
		f.shapeNames[shape] = f.sizeName(shape[0]) + "x" + f.sizeName(shape[1])
	}
	return f.shapeNames[shape]
}

func (f *Finder) sizeName(d program.Dim) string {
	if d.IsConstant() {
		return f.p.DimName(d)
	}
	name, _ := f.size(d)
	return "[" + name + "]"
}

// size names a size that is not constant, and says where it is computed if the source tells.
func (f *Finder) size(d program.Dim) (name, place string) {
	info := f.p.Dim(d)
	if info.Kind == program.MergedDim {
		return "by path", ""
	}
	name, place = f.terms.Size(info.Value)
	if info.Kind == program.Quarter {
		name += "/4"
	}
	return name, place
}
