package harness

import "slices"

// Verdict is what an eval found.
type Verdict string

// The verdicts of an eval.
const (
	Improved     Verdict = "improved"
	Regressed    Verdict = "regressed"
	Inconclusive Verdict = "inconclusive"
)

// Harm to cases that the proposer never saw takes less proof than anything else.
const (
	gainLevel        = 0.05
	heldInHarmLevel  = 0.05
	heldOutHarmLevel = 0.20
)

// heldInWeight keeps the noise of the held-out cases from drowning a gain where
// a patch is meant to bring one. The test is exact for any weight that is fixed beforehand.
const heldInWeight = 3

// Pair is the scores of two runs of one case, from 0 to 100.
type Pair struct{ Before, After int }

// Side sums up the held-in or the held-out pairs.
type Side struct {
	Pairs  int     `json:"pairs"`
	Before float64 `json:"mean_before"`
	After  float64 `json:"mean_after"`
	// PHarm is the chance of so large a loss from a patch that changes nothing.
	PHarm float64 `json:"p_harm"`
}

// Comparison is the verdict on some pairs, with the figures behind it.
type Comparison struct {
	Verdict Verdict `json:"verdict"`
	// PGain is the chance of so large a gain, over all pairs, from a patch that changes nothing.
	PGain   float64 `json:"p_gain"`
	HeldIn  Side    `json:"held_in"`
	HeldOut Side    `json:"held_out"`
}

// Compare tests pairs of runs for a gain, and for harm on either side.
func Compare(heldIn, heldOut []Pair) Comparison {
	c := Comparison{Verdict: Inconclusive, HeldIn: sideOf(heldIn), HeldOut: sideOf(heldOut)}
	weighted := slices.Clone(heldOut)
	for _, pair := range heldIn {
		weighted = append(weighted, Pair{heldInWeight * pair.Before, heldInWeight * pair.After})
	}
	c.PGain, _ = signFlip(weighted)
	switch {
	case c.HeldOut.PHarm <= heldOutHarmLevel || c.HeldIn.PHarm <= heldInHarmLevel:
		c.Verdict = Regressed
	case c.PGain <= gainLevel:
		c.Verdict = Improved
	}
	return c
}

func sideOf(pairs []Pair) Side {
	side := Side{Pairs: len(pairs)}
	for _, pair := range pairs {
		side.Before, side.After = side.Before+float64(pair.Before), side.After+float64(pair.After)
	}
	if len(pairs) > 0 {
		side.Before, side.After = side.Before/float64(len(pairs)), side.After/float64(len(pairs))
	}
	_, side.PHarm = signFlip(pairs)
	return side
}

// signFlip is the exact paired permutation test, one-sided each way. If a patch
// changes nothing, each difference is as likely to have the other sign. The
// chances of all 2^n ways to give them signs are counted by their sums.
func signFlip(pairs []Pair) (pGain, pHarm float64) {
	// chances[s] is the chance that the positive differences add up to s.
	chances, observed := []float64{1}, 0
	for _, pair := range pairs {
		difference := pair.After - pair.Before
		size := max(difference, -difference)
		observed += max(difference, 0)
		next := make([]float64, len(chances)+size)
		for sum, chance := range chances {
			next[sum] += chance / 2
			next[sum+size] += chance / 2
		}
		chances = next
	}
	for sum, chance := range chances {
		if sum >= observed {
			pGain += chance
		}
		if sum <= observed {
			pHarm += chance
		}
	}
	return min(pGain, 1), min(pHarm, 1)
}
