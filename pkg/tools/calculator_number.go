package tools

import (
	"errors"
	"math"
	"math/big"
	"strings"
)

const (
	// maxMagnitude is in bits: values stay between about 1e-300 and 1e300.
	maxMagnitude = 1000
	// maxExactBits is the size past which a fraction is carried rounded, as
	// that of daily interest over thirty years would be.
	maxExactBits  = 8192
	workingBits   = 256
	maxExactPlace = 24
	shownDigits   = 12
)

var errRange = errors.New("a value is outside the range 1e-300 to 1e300")

// bounded keeps the cost of the next operation small.
func (c *calculation) bounded(value *big.Rat) *big.Rat {
	above, below := value.Num().BitLen(), value.Denom().BitLen()
	if max(above-below, below-above) > maxMagnitude {
		return c.fail(errRange)
	}
	if above+below > maxExactBits {
		c.inexact = true
		toFloat(value).Rat(value)
	}
	return value
}

func (c *calculation) power(base, exponent *big.Rat) *big.Rat {
	switch {
	case base.Sign() == 0 && exponent.Sign() < 0:
		return c.fail(errDivision)
	case exponent.Sign() == 0:
		return big.NewRat(1, 1)
	case base.Sign() == 0:
		return base
	case base.Sign() < 0 && !exponent.IsInt():
		return c.fail(errors.New("a negative number has no fractional power"))
	case exponent.Num().BitLen() > 40 || exponent.Denom().BitLen() > 40:
		return c.fail(errors.New("the exponent has more than 12 digits"))
	case exponent.Sign() < 0:
		return c.power(base.Inv(base), exponent.Neg(exponent))
	}
	roughBase, _ := base.Float64()
	roughExponent, _ := exponent.Float64()
	if math.Abs(math.Log2(math.Abs(roughBase))*roughExponent) > maxMagnitude {
		return c.fail(errRange)
	}
	if !exponent.IsInt() {
		base = c.root(base, exponent.Denom().Int64())
	}
	times := exponent.Num().Int64()
	if result := exactPower(base, times); result != nil {
		return c.bounded(result)
	}
	c.inexact = true
	result, _ := floatPower(toFloat(base), times).Rat(nil)
	return c.bounded(result)
}

// root refines a float64 estimate by Newton's method, because a growth rate
// such as x^(1/n) - 1 cancels the leading digits.
func (c *calculation) root(value *big.Rat, degree int64) *big.Rat {
	rough, _ := value.Float64()
	root := big.NewFloat(math.Pow(rough, 1/float64(degree))).SetPrec(workingBits)
	for range 6 {
		step := toFloat(value)
		step.Quo(step, floatPower(root, degree-1)).Sub(step, root)
		root.Add(root, step.Quo(step, big.NewFloat(float64(degree))))
	}
	short, _ := new(big.Rat).SetString(root.Text('e', 40))
	if back := exactPower(short, degree); back != nil && back.Cmp(value) == 0 {
		return short
	}
	c.inexact = true
	result, _ := root.Rat(nil)
	return result
}

// exactPower returns nil if the result would be too long to carry.
func exactPower(base *big.Rat, times int64) *big.Rat {
	if int64(base.Num().BitLen()+base.Denom().BitLen())*times > maxExactBits {
		return nil
	}
	n := big.NewInt(times)
	return new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), n, nil), new(big.Int).Exp(base.Denom(), n, nil))
}

func floatPower(base *big.Float, times int64) *big.Float {
	result, square := toFloat(big.NewRat(1, 1)), new(big.Float).Copy(base)
	for ; times > 0; times /= 2 {
		if times%2 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	return result
}

func toFloat(value *big.Rat) *big.Float {
	return new(big.Float).SetPrec(workingBits).SetRat(value)
}

// shown writes a result in full if it is a short decimal, and otherwise to
// twelve digits, and at least two places, saying so.
func shown(value *big.Rat, inexact bool) string {
	if places, ends := value.FloatPrec(); ends && !inexact && places <= maxExactPlace {
		return value.FloatString(places)
	}
	rough, _ := value.Float64()
	if math.Abs(rough) >= 1e40 {
		return toFloat(value).Text('e', shownDigits-1) + " (rounded)"
	}
	places := 2
	if rough != 0 {
		places = max(places, shownDigits-1-int(math.Floor(math.Log10(math.Abs(rough)))))
	}
	return strings.TrimSuffix(strings.TrimRight(value.FloatString(places), "0"), ".") + " (rounded)"
}
