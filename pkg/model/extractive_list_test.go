package model

import (
	"slices"
	"strings"
	"testing"
)

const handbook = `# Handbook

## Claims

To submit an expense claim:

1. Scan every receipt, including those for amounts under ten euros, and save the scans as a single PDF named after the trip and its dates.
2. Enter the cost centre.

Late papers go to a director.

The company does not reimburse the following:

- alcohol
- parking fines

## Resetting your password

1. Press the blue key on the token.
2. Choose a new phrase.

## Tools

Install the timesheet tool with:

    pipx install timesheet

A tenant may sublet on these conditions:

(a) the landlord has agreed in writing; and

(b) the rent is paid.

## Mileage

The rate is 0.31 euros per kilometre.
`

func TestExtractiveQuotesAListWhole(t *testing.T) {
	for question, want := range map[string][]string{
		"How do I submit an expense claim?":    {"To submit an expense claim:", "Scan every", "Enter the cost centre."},
		"What does the company not reimburse?": {"The company does not", "alcohol", "parking fines"},
		"Parking fines":                        {"The company does not", "alcohol", "parking fines"},
		"How do I reset my password?":          {"Press the blue key", "Choose a new phrase."},
		"How do I install the timesheet tool?": {"Install the timesheet tool with:", "pipx install timesheet"},
		"May a tenant sublet?":                 {"A tenant may", "(a) the landlord", "(b) the rent"},
	} {
		draft, claims := quotations(t, briefOn(question), labelled(handbook))
		if !slices.EqualFunc(claims, want, strings.HasPrefix) || strings.Contains(draft, "only in part") {
			t.Errorf("%s got:\n%s", question, draft)
		}
	}
}

func TestExtractiveSaysThatAListGoesOn(t *testing.T) {
	if draft, _ := quotations(t, briefOn("How do I submit an expense claim?"), labelled(handbook)[:2]); !strings.Contains(draft, "only in part") {
		t.Errorf("got:\n%s", draft)
	}
}

func TestExtractiveNamesASubjectThatOnlyTheHeadingHas(t *testing.T) {
	if draft, _ := quotations(t, briefOn("What is the mileage rate?"), labelled(handbook)); !strings.Contains(draft, "**Mileage**\n\nThe rate is") {
		t.Errorf("got:\n%s", draft)
	}
}

func TestExtractiveDoesNotPad(t *testing.T) {
	passages := labelled("# Gates\n\nThe depot refuses lorries with worn tyres.", "# Post\n\nA parcel from another depot is refused.")
	if draft, claims := quotations(t, briefOn("Which lorries does the depot refuse?"), passages); len(claims) != 1 {
		t.Errorf("got:\n%s", draft)
	}
}
