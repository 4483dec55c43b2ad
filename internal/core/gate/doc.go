// Package gate writes sets of files as transactions: all or nothing, checked as a whole, and never over work that the
// writer has not seen.
//
// Every change takes the same way, which transact.go drives:
//
//  1. It is planned against the tree as it is now (plan*.go).
//  2. The policy's checks judge it, and its guards run (policy.go, checks.go, guards.go).
//  3. It is written to a journal, and committed as one op (commit.go).
//  4. Its files are renamed into place (complete.go). After a crash, the next command does that (recover.go).
//
// "The gate's commit point" in docs/architecture.md derives that order.
//
// actions.go lists the actions, and each has a file of its own name, such as apply.go, seal.go and undo.go. Those for a
// change that is sent in pieces are together in begun.go. admit.go holds what other packages ask of a commit.
package gate
