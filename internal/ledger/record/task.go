package record

import "fmt"

// IsInReview reports whether a task waits for a verdict.
func (r *Record) IsInReview() bool {
	status := r.Get(Status)
	return status == InReview || status == InHumanReview
}

// NeedsReview reports whether only a verdict or a waiver closes a task.
func (r *Record) NeedsReview() bool { return r.Get(NeedsReview) == "true" || r.IsInReview() }

// Issue is what a task keeps, as its extra, of the issue that it was imported from.
type Issue struct {
	URL    string   `json:"issue_url"`
	Labels []string `json:"labels,omitempty"`
}

// Issue returns a task's issue. Its URL is empty if there is none.
func (r *Record) Issue() Issue {
	var issue Issue
	_ = r.Decode(Extra, &issue) // another tool's extra has any shape
	return issue
}

// Step is one line of a task's checklist.
type Step struct {
	N    int    `json:"n"`
	Text string `json:"text"`
	Done bool   `json:"done"`
}

// Steps returns a task's checklist.
func (r *Record) Steps() []Step {
	isDone := setOf(r.List(StepsDone))
	steps := []Step{}
	for i, text := range r.List(Steps) {
		steps = append(steps, Step{N: i + 1, Text: text, Done: isDone[text]})
	}
	return steps
}

func (s Step) String() string {
	if s.Done {
		return fmt.Sprintf("%d. [x] %s", s.N, s.Text)
	}
	return fmt.Sprintf("%d. [ ] %s", s.N, s.Text)
}
