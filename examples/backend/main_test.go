package main

func Example() {
	main()
	// Output: the last element of the product is 176400
}
