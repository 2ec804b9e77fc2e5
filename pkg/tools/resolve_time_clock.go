package tools

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// clock is a time of day. Its hour is 24 for the midnight that ends a day.
type clock struct{ hour, minute int }

var clockPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^| )(?:(noon|midnight)|(\d{1,2})(?::(\d\d))? ?(am|pm)|(\d{1,2}):(\d\d))(?: |$)`)
})

// cutClock takes the time of day out of a phrase, with each of its readings.
func cutClock(phrase string) (rest string, clocks []clock) {
	match := clockPattern().FindStringSubmatch(phrase)
	if match == nil {
		return phrase, nil
	}
	written := match[2] + match[5]
	hour, minute := number(written), number(match[3]+match[6])
	switch {
	case match[1] == "noon":
		clocks = []clock{{12, 0}}
	case match[1] == "midnight":
		clocks = []clock{{0, 0}, {24, 0}}
	case minute > 59 || hour > 23 || match[4] != "" && (hour < 1 || hour > 12):
		return phrase, nil
	case match[4] == "pm":
		clocks = []clock{{hour%12 + 12, minute}}
	case match[4] == "am":
		clocks = []clock{{hour % 12, minute}}
	case len(written) == 1 && hour > 0:
		clocks = []clock{{hour, minute}, {hour + 12, minute}}
	default:
		clocks = []clock{{hour, minute}}
	}
	return strings.TrimSpace(strings.Replace(phrase, match[0], " ", 1)), clocks
}

// number reads digits that a pattern has matched; none are zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// on gives two instants where the clocks go back over the time, and says so where they skip it.
func (c clock) on(day period) []period {
	year, month, date := day.start.Date()
	at := time.Date(year, month, date, c.hour, c.minute, 0, 0, day.start.Location())
	shows := func(t time.Time) bool { return t.Hour() == c.hour%24 && t.Minute() == c.minute }
	switch {
	case !shows(at):
		return []period{{start: at, note: fmt.Sprintf("the clocks skip %02d:%02d that day, so this is an hour off", c.hour, c.minute)}}
	case shows(at.Add(time.Hour)):
		return []period{{start: at, note: "before the clocks go back"}, {start: at.Add(time.Hour), note: "after"}}
	case shows(at.Add(-time.Hour)):
		return []period{{start: at.Add(-time.Hour), note: "before the clocks go back"}, {start: at, note: "after"}}
	}
	return []period{{start: at, note: day.note}}
}

// zoneAliases names what the zone database does not. People write EST for New
// York's time in summer too, so an abbreviation stands for its region.
const zoneAliases = `utc=UTC gmt=UTC z=UTC et=America/New_York est=America/New_York edt=America/New_York eastern=America/New_York
	ct=America/Chicago cdt=America/Chicago cst=America/Chicago,Asia/Shanghai mt=America/Denver mst=America/Denver mdt=America/Denver
	pt=America/Los_Angeles pst=America/Los_Angeles pdt=America/Los_Angeles pacific=America/Los_Angeles san_francisco=America/Los_Angeles
	cet=Europe/Paris cest=Europe/Paris bst=Europe/London,Asia/Dhaka ist=Asia/Kolkata,Europe/Dublin,Asia/Jerusalem jst=Asia/Tokyo
	kst=Asia/Seoul aest=Australia/Sydney beijing=Asia/Shanghai delhi=Asia/Kolkata new_delhi=Asia/Kolkata mumbai=Asia/Kolkata frankfurt=Europe/Berlin `

var offsetPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:utc|gmt)?_?([+-])(\d\d?)(?::?([0-5]\d))?$`) })

// zonesNamed finds the zones that a lower-case city, IANA name, abbreviation or offset may mean.
func zonesNamed(words string) []*time.Location {
	name := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(words, "in "), " time"), " ", "_")
	if match := offsetPattern().FindStringSubmatch(name); match != nil && number(match[2]) <= 14 {
		return []*time.Location{time.FixedZone("", number(match[1]+"1")*(number(match[2])*3600+number(match[3])*60))}
	}
	var zones []*time.Location
	for _, entry := range strings.Fields(zoneAliases) {
		if names, found := strings.CutPrefix(entry, name+"="); found {
			for known := range strings.SplitSeq(names, ",") {
				if zone, err := time.LoadLocation(known); err == nil {
					zones = append(zones, zone)
				}
			}
			return zones
		}
	}
	titled := []byte(name)
	for i, letter := range titled {
		if letter >= 'a' && letter <= 'z' && (i == 0 || strings.ContainsRune("/_-", rune(name[i-1]))) {
			titled[i] -= 'a' - 'A'
		}
	}
	for _, area := range []string{"", "Europe/", "Asia/", "America/", "Africa/", "Australia/", "Pacific/", "Atlantic/", "Indian/"} {
		if zone, err := time.LoadLocation(area + string(titled)); err == nil && name != "" {
			return []*time.Location{zone}
		}
	}
	return nil
}
