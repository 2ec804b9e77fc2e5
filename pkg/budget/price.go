package budget

// Price is what a model charges for one token of each kind.
type Price struct {
	Input, Cached, CacheWrite, Output Money
}
