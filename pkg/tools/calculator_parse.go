package tools

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxExpression also bounds nesting, at half its value.
const maxExpression = 2000

var (
	numberPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?`)
	})
	plainSigns = strings.NewReplacer("**", "^", "×", "*", "÷", "/", "−", "-")

	errDivision = errors.New("division by zero")
)

// calculation evaluates an expression as it parses it, in exact fractions.
// After its first error every method returns zero.
type calculation struct {
	rest     string
	operands []string
	inexact  bool // an irrational root was taken
	err      error
}

// evaluate returns the value of an expression, and the calculation behind it.
func evaluate(expression string) (*big.Rat, *calculation, error) {
	if len(expression) > maxExpression {
		return nil, nil, fmt.Errorf("the expression is longer than %d characters", maxExpression)
	}
	c := &calculation{rest: plainSigns.Replace(expression)}
	value := c.sum()
	if strings.TrimSpace(c.rest) != "" {
		c.expected("an operator")
	}
	return value, c, c.err
}

func (c *calculation) sum() *big.Rat {
	value := c.product()
	for {
		switch {
		case c.take("+"):
			value = c.bounded(value.Add(value, c.product()))
		case c.take("-"):
			value = c.bounded(value.Sub(value, c.product()))
		default:
			return value
		}
	}
}

func (c *calculation) product() *big.Rat {
	value := c.signed()
	for {
		switch {
		case c.take("*"):
			value = c.bounded(value.Mul(value, c.signed()))
		case c.take("/"):
			divisor := c.signed()
			if divisor.Sign() == 0 {
				return c.fail(errDivision)
			}
			value = c.bounded(value.Quo(value, divisor))
		default:
			return value
		}
	}
}

// signed binds less tightly than a power: -2^2 is -4, and 2^-1 is 0.5.
func (c *calculation) signed() *big.Rat {
	if c.take("-") {
		value := c.signed()
		return value.Neg(value)
	}
	if c.take("+") {
		return c.signed()
	}
	value := c.atom()
	if c.take("%") {
		value.Quo(value, big.NewRat(100, 1))
	}
	if c.take("^") {
		return c.power(value, c.signed())
	}
	return value
}

func (c *calculation) atom() *big.Rat {
	switch {
	case c.take("("):
		return c.bracketed()
	case c.take("sqrt("):
		return c.power(c.bracketed(), big.NewRat(1, 2))
	case c.take("abs("):
		value := c.bracketed()
		return value.Abs(value)
	}
	written := numberPattern().FindString(c.rest)
	// SetString reads a leading zero as decimal in anything but a fraction.
	value, ok := new(big.Rat).SetString(strings.ReplaceAll(written, ",", ""))
	if !ok {
		return c.expected("a number")
	}
	c.rest = c.rest[len(written):]
	places, _ := value.FloatPrec()
	if operand := value.FloatString(places); !slices.Contains(c.operands, operand) {
		c.operands = append(c.operands, operand)
	}
	return c.bounded(value)
}

func (c *calculation) bracketed() *big.Rat {
	value := c.sum()
	if !c.take(")") {
		return c.expected("a closing bracket")
	}
	return value
}

// take skips spaces, and then token if it comes next.
func (c *calculation) take(token string) (found bool) {
	c.rest, found = strings.CutPrefix(strings.TrimSpace(c.rest), token)
	return found
}

func (c *calculation) expected(what string) *big.Rat {
	if c.rest == "" {
		return c.fail(fmt.Errorf("expected %s at the end", what))
	}
	return c.fail(fmt.Errorf("expected %s at %.20q", what, c.rest))
}

func (c *calculation) fail(err error) *big.Rat {
	if c.err == nil {
		c.err = err
	}
	c.rest = ""
	return new(big.Rat)
}
