// Package watcher spares a look at a large worktree most of `git status`.
//
// A server that runs anyway notes which paths change. A look keeps git's last answer, and asks git again only about
// those paths. The watcher decides nothing: it names what has changed and what it cannot see, and git says what that
// means. With no watcher, no timely answer or any doubt, the look asks git about everything.
//
// It works only on Linux, where one queue holds the events of all folders in their order. Elsewhere a cookie would not
// prove that earlier writes have been seen, or each file would cost a descriptor.
package watcher
