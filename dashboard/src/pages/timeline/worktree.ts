/** Returns a worktree's name for people. Belay calls the main one .main, which git allows no other to be. */
export function worktreeName(name: string): string {
  return name === ".main" ? "the main worktree" : name;
}
