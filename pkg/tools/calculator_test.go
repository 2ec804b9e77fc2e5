package tools

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"opco/pkg/evidence"
	"opco/pkg/fault"
)

func TestCalculatorResults(t *testing.T) {
	for expression, want := range map[string]string{
		"7/2":                       "3.5",
		"0.1+0.2":                   "0.3",
		"010":                       "10",
		"010/08":                    "1.25",
		"1/3*3":                     "1",
		"2/3":                       "0.666666666667 (rounded)",
		"1/30000":                   "0.0000333333333333 (rounded)",
		"1e15/3":                    "333333333333333.33 (rounded)",
		"-2^2":                      "-4",
		"(-2)^3":                    "-8",
		"2^3^2":                     "512",
		"2**-2":                     "0.25",
		"2^100":                     "1267650600228229401496703205376",
		"10 - 4 - 3":                "3",
		"1,200,000.5 × 2 − 1":       "2400000",
		"200 * 15%":                 "30",
		"15% - 3%":                  "0.12",
		"sqrt(1.44) + abs(-1)":      "2.2",
		"8^(2/3)":                   "4",
		"sqrt(2)":                   "1.41421356237 (rounded)",
		"((200/100)^(1/10)-1)*100":  "7.17734625363 (rounded)",
		"1.000000000003^(1/3)-1":    "0.000000000000999999999999 (rounded)",
		"1000*(1+0.05/365)^(365*2)": "1105.16334913 (rounded)",
	} {
		result, err := calculate(expression)
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if got := result.Passages[0].Text; got != expression+" = "+want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCalculationNamesItsOperands(t *testing.T) {
	result, err := calculate("(1,400.50 - 012) / 12 * 1e2")
	if err != nil {
		t.Fatal(err)
	}
	source := result.Passages[0].Source
	if want := []string{"1400.5", "12", "100"}; !slices.Equal(source.Operands, want) {
		t.Errorf("operands = %q, want %q", source.Operands, want)
	}
	if source.Origin != evidence.Calculation || source.Hash != evidence.HashOf(source.Text) || source.Private() {
		t.Errorf("source = %+v", source)
	}
}

func TestCalculatorRefusals(t *testing.T) {
	for expression, want := range map[string]string{
		"":                        "expected a number",
		"1/(2-2)":                 "division by zero",
		"0^-1":                    "division by zero",
		"9^9^9":                   "outside the range",
		"1e200*1e200":             "outside the range",
		"1e99999":                 "outside the range",
		"(-8)^0.5":                "negative",
		"3,5 + 1":                 `at ",5 + 1"`,
		"0,125":                   "expected an operator",
		"1,2345":                  "expected an operator",
		"10 % 3":                  "expected an operator",
		"0x10":                    "expected an operator",
		"(1+2":                    "closing bracket",
		"5 million":               `at "million"`,
		strings.Repeat("(", 5000): "longer than",
	} {
		_, err := calculate(expression)
		if fault.KindOf(err) != fault.BadArguments || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: error = %v, want %q", expression, err, want)
		}
	}
}

func TestCalculatorUndoesItsOwnOperations(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		a := fmt.Sprintf("%d.%d", random.IntN(1e6), 1+random.IntN(9))
		b := fmt.Sprintf("%d.%03d", 1+random.IntN(1e3), random.IntN(1e3))
		expression := fmt.Sprintf("sqrt(((%s / %s + %[2]s - %[2]s) * %[2]s)^2)", a, b)
		if result, err := calculate(expression); err != nil || result.Passages[0].Text != expression+" = "+a {
			t.Fatalf("%s: %+v, %v", expression, result.Passages, err)
		}
	}
}

func FuzzCalculator(f *testing.F) {
	for _, seed := range []string{"1+2*3", "(1,000.5/3)^(1/7)", "-sqrt(2)^-9e2%", "1^(1/999999999)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if result, err := calculate(expression); err == nil && len(result.Passages[0].Text) > maxExpression+400 {
			t.Errorf("the result has %d bytes", len(result.Passages[0].Text))
		}
	})
}
