// Package preconfig decides where configs go under the global strategy.
//
// It works on both sides of regalloc.Global. [Divide] first cuts the function
// into regions and shares the registers of each among its shapes, by cost.
// [Place] then finds the configs that the allocated registers call for. It hoists
// them out of loops, fills them with the shapes that will be wanted next, and
// guards those that may be loaded already with a comparison at run time.
package preconfig
