package tools

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// unit is a step of the calendar or of the clock; one field is set.
type unit struct {
	months, days int
	clock        time.Duration
}

var units = map[string]unit{
	"second": {clock: time.Second}, "minute": {clock: time.Minute}, "hour": {clock: time.Hour},
	"day": {days: 1}, "week": {days: 7}, "month": {months: 1}, "quarter": {months: 3}, "year": {months: 12},
}

// add keeps to the month: a month before 31 March is the end of February.
func (u unit) add(t time.Time, n int) time.Time {
	moved := t.AddDate(0, n*u.months, n*u.days).Add(time.Duration(n) * u.clock)
	if u.months > 0 && moved.Day() != t.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

// around is the calendar day, week, month, quarter or year that lies n from t's own.
func (u unit) around(t time.Time, n int) period {
	year, month, day := t.Date()
	note := map[unit]string{{days: 7}: "weeks start on Monday", {months: 3}: "a calendar quarter, not a fiscal one"}[u]
	if u.months > 0 {
		month, day = month-(month-1)%time.Month(u.months), 1
	} else if u.days == 7 {
		day -= sinceMonday(t.Weekday())
	}
	start := func(n int) time.Time {
		at := time.Date(year, month+time.Month(n*u.months), day+n*u.days, 0, 0, 0, 0, t.Location())
		if at.Hour() == 23 { // the clocks skip this midnight
			return at.Add(time.Hour)
		}
		return at
	}
	return period{start: start(n), end: start(n + 1), note: note}
}

func sinceMonday(day time.Weekday) int { return (int(day) + 6) % 7 }

var (
	counts     = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
	weekdays   = strings.Fields("sun mon tue wed thu fri sat")
	months     = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	directions = map[string]int{"last": -1, "previous": -1, "past": -1, "next": 1, "coming": 1}
	namedDays  = map[string]int{"day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
)

// dateForm is one way to write a date. read gets the pattern's groups.
type dateForm struct {
	pattern *regexp.Regexp
	read    func(m []string, now time.Time) []period
}

var dateForms = sync.OnceValue(func() []dateForm {
	expand := strings.NewReplacer(
		"COUNT", `(\d{1,5}|an?|`+strings.Join(counts, "|")+`)`,
		"UNIT", `(second|minute|hour|day|week|month|quarter|year)s?`,
		"WHICH", `(last|previous|past|this|current|next|coming)`,
		"WEEKDAY", `(sun|mon|tue|wed|thu|fri|sat)(?:day|s|sday|nesday|rs|rsday|urday)?`,
		"MONTH", `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`,
		"DAY", `(\d\d?)(?:st|nd|rd|th)?`,
		"YEAR", `([12]\d{3})`)
	form := func(pattern string, read func([]string, time.Time) []period) dateForm {
		return dateForm{regexp.MustCompile("^(?:" + expand.Replace(pattern) + ")$"), read}
	}
	month := func(name string) int { return slices.Index(months, name) + 1 }
	return []dateForm{
		form(`now`, func(_ []string, now time.Time) []period { return []period{{start: now}} }),
		form(`COUNT UNIT ago`, func(m []string, now time.Time) []period { return shifted(now, m[2], -countOf(m[1])) }),
		form(`in COUNT UNIT|COUNT UNIT from now`, func(m []string, now time.Time) []period { return shifted(now, m[2]+m[4], countOf(m[1]+m[3])) }),
		form(`(?:in )?WHICH (?:COUNT )?UNIT`, readRelative),
		form(`([ymq])td|(year|month|quarter)[ -]to[ -]date`, func(m []string, now time.Time) []period {
			name := cmp.Or(m[2], map[string]string{"y": "year", "m": "month", "q": "quarter"}[m[1]])
			return []period{{start: units[name].around(now, 0).start, end: now}}
		}),
		form(`(?:WHICH )?WEEKDAY`, readWeekday),
		form(`WEEKDAY WHICH week`, func(m []string, now time.Time) []period {
			return []period{units["day"].around(now, 7*directions[m[2]]+weekdayOffset(m[1], now))}
		}),
		form(`(?:in )?([qh])([1-4])(?: YEAR)?`, func(m []string, now time.Time) []period {
			size := map[string]int{"q": 3, "h": 6}[m[1]]
			return inYear(m[3], (number(m[2])-1)*size+1, 1, unit{months: size}, now)
		}),
		form(`(?:in )?YEAR`, func(m []string, now time.Time) []period { return inYear(m[1], 1, 1, units["year"], now) }),
		form(`(?:in )?MONTH(?: YEAR)?`, func(m []string, now time.Time) []period { return inYear(m[2], month(m[1]), 1, units["month"], now) }),
		form(`YEAR-(\d\d)`, func(m []string, now time.Time) []period { return inYear(m[1], number(m[2]), 1, units["month"], now) }),
		form(`YEAR[-/](\d\d?)[-/](\d\d?)`, func(m []string, now time.Time) []period {
			return inYear(m[1], number(m[2]), number(m[3]), units["day"], now)
		}),
		form(`(?:DAY MONTH|MONTH DAY)(?: YEAR)?`, func(m []string, now time.Time) []period {
			return inYear(m[5], month(m[2]+m[3]), number(m[1]+m[4]), units["day"], now)
		}),
		form(`(\d\d?)[/.-](\d\d?)[/.-]YEAR`, func(m []string, now time.Time) []period {
			first, second := number(m[1]), number(m[2])
			return slices.Compact(append(inYear(m[3], second, first, units["day"], now), inYear(m[3], first, second, units["day"], now)...))
		}),
	}
})

func resolveDate(phrase string, now time.Time) []period {
	if offset, ok := namedDays[phrase]; ok {
		return []period{units["day"].around(now, offset)}
	}
	for _, form := range dateForms() {
		if match := form.pattern.FindStringSubmatch(phrase); match != nil {
			return form.read(match, now)
		}
	}
	if from, ok := strings.CutPrefix(phrase, "since "); ok {
		var readings []period
		for _, reading := range resolveDate(from, now) {
			if reading.start.Before(now) {
				readings = append(readings, period{start: reading.start, end: now})
			}
		}
		return readings
	}
	return nil
}

func countOf(word string) int {
	if word == "" || word[0] == 'a' {
		return 1
	}
	return max(slices.Index(counts, word), number(word))
}

// shifted has no reading outside the years that RFC 3339 can write.
func shifted(now time.Time, unitName string, n int) []period {
	at := units[unitName].add(now, n)
	if at.Year() < 1 || at.Year() > 9999 {
		return nil
	}
	return []period{{start: at}}
}

// readRelative takes "last month" as the calendar's, and "past month" or "last 3 months" as ending now.
func readRelative(m []string, now time.Time) []period {
	direction, size := directions[m[1]], units[m[3]]
	if m[2] == "" && m[1] != "past" && size.clock == 0 {
		return []period{size.around(now, direction)}
	}
	ends := shifted(now, m[3], direction*countOf(m[2]))
	switch {
	case ends == nil || ends[0].start.Equal(now):
		return nil
	case direction > 0:
		return []period{{start: now, end: ends[0].start}}
	}
	return []period{{start: ends[0].start, end: now, note: "counted back from now, not in whole calendar units"}}
}

// weekdayOffset is the days from now to the named day of the same week.
func weekdayOffset(name string, now time.Time) int {
	return sinceMonday(time.Weekday(slices.Index(weekdays, name))) - sinceMonday(now.Weekday())
}

// readWeekday gives both readings where people differ: on a Tuesday, "next Friday" is in three days or in ten.
func readWeekday(m []string, now time.Time) []period {
	offset, direction := weekdayOffset(m[2], now), directions[m[1]]
	day := func(offset int, note string) period {
		reading := units["day"].around(now, offset)
		reading.note = note
		return reading
	}
	switch {
	case direction == 0 && offset < 0, m[1] == "" && offset > 0:
		coming := (offset + 7) % 7
		return []period{day(coming, "the coming one"), day(coming-7, "the one just past")}
	case offset*direction <= 0:
		return []period{day(offset+7*direction, "")}
	case m[1] == "coming" || m[1] == "past":
		return []period{day(offset, "")}
	}
	return []period{day(offset, "the nearest one"), day(offset+7*direction, "the one of "+m[1]+" week")}
}

// inYear is the period that starts on a date. With no year, it is the last or the next such one.
func inYear(year string, month, day int, size unit, now time.Time) []period {
	years := []int{number(year)}
	if year == "" {
		years = []int{now.Year() - 1, now.Year(), now.Year() + 1}
	}
	var readings []period
	for _, y := range years {
		if noon := time.Date(y, time.Month(month), day, 12, 0, 0, 0, now.Location()); int(noon.Month()) == month && noon.Day() == day {
			readings = append(readings, size.around(noon, 0))
		}
	}
	next := slices.IndexFunc(readings, func(reading period) bool { return reading.end.After(now) })
	switch {
	case next < 0:
		return readings
	case !readings[next].start.After(now):
		return readings[next : next+1]
	}
	return readings[max(next-1, 0) : next+1]
}
