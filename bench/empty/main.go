// Empty does nothing. Its cost is the floor under every Go command.
package main

func main() {}
