package amxtype_test

import (
	"log"
	"os"
	"strings"

	"github.com/tilecfg/tilecfg/amxtype"
)

func ExampleLower() {
	const module = `define void @copy(ptr %from, ptr %to) {
  %vector = load <64 x i32>, ptr %from
  %tile = call x86_amx @llvm.x86.cast.vector.to.tile.v64i32(<64 x i32> %vector)
  call void @llvm.x86.tilestored64.internal(i16 8, i16 32, ptr %to, i64 128, x86_amx %tile)
  ret void
}
declare x86_amx @llvm.x86.cast.vector.to.tile.v64i32(<64 x i32>)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
`
	if err := amxtype.Lower(os.Stdout, strings.NewReader(module), amxtype.Options{Name: "copy.ll"}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// define void @copy(ptr %from, ptr %to) {
	//   %amx.1 = call x86_amx @llvm.x86.tileloadd64.internal(i16 8, i16 32, ptr %from, i64 32)
	//   call void @llvm.x86.tilestored64.internal(i16 8, i16 32, ptr %to, i64 128, x86_amx %amx.1)
	//   ret void
	// }
	// declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
	//
	// declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
}
