package author

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
)

const (
	// unknownOffset is that of an element whose index is computed at run time.
	unknownOffset = -1
	// deepestType bounds the walks through types, which bad input can make endless.
	deepestType = 32
	bitsPerByte = 8
)

// pathTo spells a part of a variable as the source would, such as "c[1][2]" or "s->sum". A tile's struct counts as the tile.
func pathTo(m *llvmir.Module, variable llvmir.Node, p part) string {
	path, typ, offset, dot := variable.String("name"), plainType(variable.Child("type")), p.offset, "."
	if path == "" {
		return ""
	}
	if p.pointee {
		isPointer := typ.Field("tag") == "DW_TAG_pointer_type"
		typ = plainType(typ.Child("baseType"))
		switch size := int64(typ.Number("size")); {
		case !isPointer:
		case offset == unknownOffset:
			path += "[]"
		case size > 0 && offset >= size:
			path, offset = path+index(offset/size), offset%size
		case isTile(typ) && p.holds == aTile:
			path = "*" + path
		default:
			dot = "->"
		}
	}
	for depth := 0; depth < deepestType && !isVector(typ) && (p.holds != aTile || !isTile(typ)); depth++ {
		if typ.Field("tag") == "DW_TAG_array_type" {
			var indices string
			indices, offset = indicesAt(m, typ, offset)
			path, typ, dot = path+indices, plainType(typ.Child("baseType")), "."
			continue
		}
		member, ok := memberAt(m, typ, offset)
		if !ok {
			break
		}
		// The members of std::array and its kin have reserved names, which the author never writes.
		if name := member.String("name"); name != "" && !strings.HasPrefix(name, "_M_") && !strings.HasPrefix(name, "__") {
			path, dot = path+dot+name, "."
		}
		typ, offset = plainType(member.Child("baseType")), offset-int64(member.Number("offset"))
	}
	return path
}

func index(i int64) string { return "[" + strconv.FormatInt(i, 10) + "]" }

// plainType looks through typedefs and qualifiers.
func plainType(typ llvmir.Node) llvmir.Node {
	for range deepestType {
		switch typ.Field("tag") {
		case "DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type":
			typ = typ.Child("baseType")
		default:
			return typ
		}
	}
	return llvmir.Node{}
}

// isVector reports whether a type is a tile's bytes and nothing else.
func isVector(typ llvmir.Node) bool {
	return strings.Contains(typ.Field("flags"), "DIFlagVector") || typ.Number("size") == palette.TileBytes*bitsPerByte
}

func isTile(typ llvmir.Node) bool {
	return isVector(typ) || strings.HasPrefix(typ.String("name"), "__tile")
}

func elements(m *llvmir.Module, typ llvmir.Node) (nodes []llvmir.Node) {
	list, ok := m.Metadata(typ.Field("elements"))
	if !ok {
		return nil
	}
	for name := range strings.SplitSeq(strings.Trim(m.Text(list), "!{} \t\r\n"), ",") {
		nodes = append(nodes, m.Node("!"+strings.TrimLeft(name, "! ")))
	}
	return nodes
}

// indicesAt spells the element of an array that has a bit, and returns the bit's offset in that element.
func indicesAt(m *llvmir.Module, array llvmir.Node, offset int64) (indices string, rest int64) {
	size := int64(array.Number("size"))
	for _, dimension := range elements(m, array) {
		count := int64(dimension.Number("count"))
		if offset == unknownOffset || count == 0 || size < count {
			indices, offset = indices+"[]", unknownOffset
			continue
		}
		size /= count
		indices, offset = indices+index(offset/size), offset%size
	}
	return indices, offset
}

// memberAt returns the member or the base class of a struct that has a bit.
func memberAt(m *llvmir.Module, typ llvmir.Node, offset int64) (member llvmir.Node, ok bool) {
	for _, node := range elements(m, typ) {
		tag, start := node.Field("tag"), int64(node.Number("offset"))
		size := int64(max(node.Number("size"), plainType(node.Child("baseType")).Number("size")))
		isData := tag == "DW_TAG_member" && !strings.Contains(node.Field("flags"), "DIFlagStaticMember") || tag == "DW_TAG_inheritance"
		if isData && start <= offset && offset < start+size {
			member, ok = node, true
		}
	}
	return member, ok
}
