// Package agent is the one loop through which every model call goes.
package agent

// Run is one recorded piece of work.
type Run struct {
	Show func(Event)
}

// Progress shows a trace without recording it.
func (r *Run) Progress(trace Trace) {
	if r.Show != nil {
		r.Show(Event{Kind: ProgressEvent, Trace: &trace})
	}
}
