package harness

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSignFlipAgreesWithTryingEverySign(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		pairs := make([]Pair, random.IntN(11))
		for i := range pairs {
			pairs[i] = Pair{20 * random.IntN(6), random.IntN(101)}
		}
		sum := func(flips int) (total int) {
			for i, pair := range pairs {
				total += (pair.After - pair.Before) * (1 - 2*(flips>>i&1))
			}
			return total
		}
		var gain, harm float64
		ways := 1 << len(pairs)
		for flips := range ways {
			if sum(flips) >= sum(0) {
				gain += 1 / float64(ways)
			}
			if sum(flips) <= sum(0) {
				harm += 1 / float64(ways)
			}
		}
		if pGain, pHarm := signFlip(pairs); math.Abs(pGain-gain)+math.Abs(pHarm-harm) > 1e-12 {
			t.Fatalf("%v: got %v and %v, want %v and %v", pairs, pGain, pHarm, gain, harm)
		}
	}
}

func TestVerdicts(t *testing.T) {
	gains := func(n int) []Pair { return slices.Repeat([]Pair{{0, 100}}, n) }
	losses := func(n int) []Pair { return slices.Repeat([]Pair{{100, 0}}, n) }
	for _, test := range []struct {
		heldIn, heldOut []Pair
		want            Verdict
	}{
		{gains(4), nil, Inconclusive},    // p = 1/16
		{gains(5), nil, Improved},        // p = 1/32
		{gains(30), losses(2), Improved}, // harm at 1/4
		{gains(30), losses(3), Regressed},
		{losses(4), nil, Inconclusive},
		{losses(5), gains(30), Regressed},
		{[]Pair{{50, 50}}, nil, Inconclusive},
	} {
		if got := Compare(test.heldIn, test.heldOut); got.Verdict != test.want {
			t.Errorf("%d held in, %d held out: got %+v, want %s", len(test.heldIn), len(test.heldOut), got, test.want)
		}
	}
}

// Each simulated run passes or fails, which is the noisiest that a score can be.
func TestFalseAlarmsAndPower(t *testing.T) {
	const evals = 1000
	random := rand.New(rand.NewPCG(5, 6))
	improved := func(gain float64) (count int) {
		for range evals {
			var pairs []Pair
			for range UsualCases {
				chance := 0.6 * random.Float64()
				draw := func(chance float64) int { return int(math.Floor(random.Float64() + chance)) }
				for range UsualRepeats {
					pairs = append(pairs, Pair{draw(chance), draw(chance + gain)})
				}
			}
			if Compare(pairs[:len(pairs)/2], pairs[len(pairs)/2:]).Verdict == Improved {
				count++
			}
		}
		return count
	}
	if none, forty := improved(0), improved(0.4); none > evals*5/100 || forty < evals*80/100 {
		t.Errorf("of %d evals, %d found a gain where there was none, and %d found one of 40 points", evals, none, forty)
	}
}
