package tools

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/shopspring/decimal"

	"opco/pkg/agent"
	"opco/pkg/document"
	"opco/pkg/evidence"
	"opco/pkg/fault"
	"opco/pkg/library"
)

const columnHelp = " To total a spreadsheet, never add up the rows that you were shown: give file and column, " +
	"with sum, count, average, min or max as the expression."

type columnInput struct {
	calculatorInput
	File   string `json:"file,omitempty" jsonschema:"a CSV or XLSX file's name"`
	Column string `json:"column,omitempty" jsonschema:"as in its header"`
	Sheet  string `json:"sheet,omitempty"`
}

// totalColumn reads every row of a column, from the file as it is now.
func totalColumn(ctx context.Context, call *agent.Call, view *library.View, in columnInput) (agent.Result, error) {
	operation := operationOf(in)
	if operation == "" || in.File == "" || in.Column == "" {
		return agent.Result{}, fault.New(fault.BadArguments, "a total needs file, column, and sum, count, average, min or max as its expression").
			Next("total the column first, then calculate with the result")
	}
	path, data, err := view.File(ctx, in.File)
	if err != nil {
		// The cause may list the user's folders.
		return privateFailure(err), ctx.Err()
	}
	values, err := document.Column(ctx, document.Input{Data: data, URL: path, Origin: evidence.File}, in.Sheet, in.Column)
	if err == nil && operation != "count" {
		err = values.NotNumeric
		if err == nil && len(values.Numbers) == 0 {
			err = fault.New(fault.BadArguments, "the column %s is empty", values.Column)
		}
	}
	name := filepath.Base(path)
	if err != nil {
		// The cause may quote the file.
		return privateFailure(fmt.Errorf("%s: %w", name, err)), ctx.Err()
	}
	call.Trace(agent.Trace{Kind: agent.ReadSource, Subject: path, Detail: name})
	statement := fmt.Sprintf("%s of %s in %s (%s) = %s", operation, values.Column, name, rangeOf(values), total(operation, values))
	return calculated(evidence.Source{URL: path, Title: name}, statement, values.Place), nil
}

// privateFailure gives an error to the model as private text.
func privateFailure(err error) agent.Result {
	return agent.Result{Text: fault.Explain(err), Private: true}
}

// operationOf also takes "SUM(Revenue)", but nothing that asks for more than one total.
func operationOf(in columnInput) string {
	expression := strings.ToLower(strings.TrimSpace(in.Expression))
	expression = strings.TrimSuffix(strings.TrimSuffix(expression, "("+strings.ToLower(in.Column)+")"), "()")
	switch expression {
	case "sum", "count", "average", "min", "max":
		return expression
	case "total":
		return "sum"
	case "avg", "mean":
		return "average"
	}
	return ""
}

func total(operation string, values *document.Values) string {
	if operation == "count" {
		return fmt.Sprint(values.Count)
	}
	first, rest := values.Numbers[0], values.Numbers[1:]
	combine := map[string]func(decimal.Decimal, ...decimal.Decimal) decimal.Decimal{
		"sum": decimal.Sum, "average": decimal.Sum, "min": decimal.Min, "max": decimal.Max,
	}[operation]
	value := combine(first, rest...).Rat()
	if operation == "average" {
		value.Quo(value, decimal.NewFromInt(int64(len(values.Numbers))).Rat())
	}
	number, remark, _ := strings.Cut(shown(value, false), " ")
	if values.Unit != "%" {
		number += " "
	}
	return strings.Join(strings.Fields(number+values.Unit+" "+remark), " ")
}

// rangeOf says which rows went into a total, and which did not.
func rangeOf(values *document.Values) string {
	place := values.Place
	words := fmt.Sprintf("rows %d to %d", place.Row, cmp.Or(place.EndRow, place.Row))
	if place.Sheet != "" {
		words = "sheet " + place.Sheet + ", " + words
	}
	if len(values.Totals) > 0 {
		words += ", without the sheet's own totals"
	}
	return words
}
