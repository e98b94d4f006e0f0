package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rowdiff/rowdiff/stream"
)

// The labels of a row's draws.
const (
	drawCustomer = iota
	drawGiven
	drawFamily
	drawDomain
	drawStatus
	drawQuantity
	drawPrice
	drawNoise
	drawGift
	drawPlaced
	drawDelay
	drawNote
	drawExtra // and one more for each extra column
)

// shop makes the cells of the orders table.
type shop struct {
	given, family, domains, regions, statuses, notes []string
}

func newShop() *shop {
	return &shop{
		given:    strings.Fields("amara bruno chen dalia emil farah goran hana ivo jun kofi lena mateo nadia omar priya"),
		family:   strings.Fields("adeyemi berg costa dubois eriksen fischer garcia haddad ito jansen kowalski lopez murphy novak okafor patel"),
		domains:  strings.Fields("example.com example.org example.net mail.example"),
		regions:  strings.Fields("africa apac benelux dach iberia latam nordics north-america"),
		statuses: strings.Fields("new paid shipped delivered returned"),
		notes: []string{
			"leave at the door", "call before delivery", "fragile, keep upright", `sign the card "from all of us"`,
			"livraison après 18 h", "second attempt; nobody was home on the first", "invoice to head office",
		},
	}
}

// columns returns the columns that one side keeps.
func (d *Dataset) columns(side stream.Side) []column {
	return slices.DeleteFunc(d.allColumns(side), func(c column) bool { return !d.keeps(c.name) })
}

// allColumns has three keys: order_id, email, and region with invoice.
func (d *Dataset) allColumns(side stream.Side) []column {
	s := newShop()
	columns := []column{
		{name: "order_id", kind: integer, makeInt: func(r *row) int64 { return 1_000_000 + int64(r.serial) }},
		{name: "customer_id", kind: integer, makeInt: customer},
		{name: "email", kind: text, makeText: s.email},
		{name: "region", kind: text, few: true, makeText: s.region},
		{name: "invoice", kind: text, makeText: s.invoice},
		{name: "status", kind: text, few: true, makeText: func(dst []byte, r *row) []byte { return append(dst, s.status(r)...) }},
		{name: "quantity", kind: integer, makeInt: quantity},
		{name: "price", kind: float, makeFloat: price},
		{name: "gift", kind: boolean, makeInt: func(r *row) int64 { return int64(r.draw(drawGift, 10) / 9) }},
		{name: "ship_date", kind: date, makeInt: func(r *row) int64 { return placed(r)/secondsPerDay + int64(r.draw(drawDelay, 7)) }},
		{name: "placed_at", kind: timestamp, makeInt: func(r *row) int64 { return placed(r) * 1e6 }},
		{name: "note", kind: text, nullable: true, makeText: s.note},
	}
	for _, variant := range d.variants(s, side) {
		for i := range columns {
			if columns[i].name == variant.name {
				columns[i] = variant
			}
		}
	}
	for i := range d.ExtraColumns {
		columns = append(columns, s.extra(i))
	}
	return columns
}

// variants returns the columns that take the place of the usual ones.
func (d *Dataset) variants(s *shop, side stream.Side) (columns []column) {
	if d.Legacy && side == stream.Source {
		columns = s.legacy()
	}
	if d.Noise && side == stream.Target {
		columns = append(columns, column{name: "price", kind: float, makeFloat: func(r *row) float64 {
			return price(r) + float64(1+r.draw(drawNoise, 999))*1e-9
		}})
	}
	if d.Typos && side == stream.Target {
		columns = append(columns, column{name: "email", kind: text, makeText: func(dst []byte, r *row) []byte {
			typo := len(dst) + 5
			dst = s.email(dst, r)
			dst[typo] = 'q' // No name has this letter.
			return dst
		}})
	}
	if d.NoteBytes > 0 {
		columns = append(columns, s.longNote(d.NoteBytes))
	}
	return columns
}

func pick(words []string, r *row, label uint64) string {
	return words[r.draw(label, uint64(len(words)))]
}

func customer(r *row) int64 { return 1 + int64(r.draw(drawCustomer, 2_000_000)) }

func (s *shop) email(dst []byte, r *row) []byte {
	dst = append(append(dst, pick(s.given, r, drawGiven)...), '.')
	dst = strconv.AppendUint(append(dst, pick(s.family, r, drawFamily)...), r.serial, 10)
	return append(append(dst, '@'), pick(s.domains, r, drawDomain)...)
}

// Each region numbers its own invoices, so neither column is a key alone.
func (s *shop) region(dst []byte, r *row) []byte {
	return append(dst, s.regions[r.serial/2%uint64(len(s.regions))]...)
}

func (s *shop) invoice(dst []byte, r *row) []byte {
	return appendPadded(append(dst, "INV-"...), r.serial/2/uint64(len(s.regions))*2+r.serial%2, 9)
}

func (s *shop) status(r *row) string {
	count := uint64(len(s.statuses))
	return s.statuses[(r.draw(drawStatus, count)+r.bump(newStatus))%count]
}

func quantity(r *row) int64 { return int64(1 + r.draw(drawQuantity, 12) + r.bump(newQuantity)) }

func cents(r *row) uint64 { return 99 + r.draw(drawPrice, 250_000) + 100*r.bump(newPrice) }

func price(r *row) float64 { return float64(cents(r)) / 100 }

// bump is 1 if the row has the change, and else 0.
func (r *row) bump(c change) uint64 {
	if r.change == c {
		return 1
	}
	return 0
}

// placed is in seconds, and rises roughly with the key from the start of 2022.
func placed(r *row) int64 { return 1_640_995_200 + int64(r.serial/2+r.draw(drawPlaced, 3600)) }

// note is NULL in two rows of three.
func (s *shop) note(dst []byte, r *row) []byte {
	if at := int(r.draw(drawNote, 3*uint64(len(s.notes)))); at < len(s.notes) {
		return append(dst, s.notes[at]...)
	}
	return dst
}

// longNote cuts each note from a different place in one long run of random words.
func (s *shop) longNote(size int) column {
	const starts = 1 << 20
	var prose []byte
	for r := (row{}); len(prose) < starts+size; r.dice = mix(r.dice) {
		prose = append(append(prose, pick(s.family, &r, drawFamily)...), pick([]string{" ", " ", " ", ", ", ".\n"}, &r, drawNote)...)
	}
	return column{name: "note", kind: text, nullable: true, makeText: func(dst []byte, r *row) []byte {
		return append(dst, prose[r.draw(drawNote, starts):][:size]...)
	}}
}

func (s *shop) extra(i int) column {
	c, label := column{name: fmt.Sprintf("extra_%03d", i)}, drawExtra+uint64(i)
	switch i % 3 {
	case 0:
		c.kind, c.makeInt = integer, func(r *row) int64 { return int64(r.draw(label, 1_000_000)) }
	case 1:
		c.kind, c.makeFloat = float, func(r *row) float64 { return float64(r.draw(label, 1_000_000)) / 100 }
	default:
		c.kind, c.few, c.makeText = text, true, func(dst []byte, r *row) []byte { return append(dst, pick(s.family, r, label)...) }
	}
	return c
}

// legacy returns the columns that an old system spells in its own way.
func (s *shop) legacy() []column {
	return []column{
		{name: "customer_id", kind: text, makeText: func(dst []byte, r *row) []byte { return appendPadded(dst, uint64(customer(r)), 8) }},
		{name: "email", kind: text, makeText: func(dst []byte, r *row) []byte {
			first := len(dst) + 1
			dst = append(s.email(append(dst, ' '), r), ' ')
			dst[first] -= 'a' - 'A'
			return dst
		}},
		{name: "status", kind: text, few: true, makeText: func(dst []byte, r *row) []byte { return append(dst, s.status(r)[0]-('a'-'A')) }},
		{name: "price", kind: text, makeText: func(dst []byte, r *row) []byte {
			dollars, width := cents(r)/100, 1
			if dst = append(dst, '$'); dollars >= 1000 {
				dst, width = append(strconv.AppendUint(dst, dollars/1000, 10), ','), 3
			}
			return appendPair(append(appendPadded(dst, dollars%1000, width), '.'), int(cents(r)%100))
		}},
		{name: "placed_at", kind: text, makeText: func(dst []byte, r *row) []byte {
			return time.Unix(placed(r), 0).UTC().AppendFormat(dst, "02/01/2006 15:04:05")
		}},
		{name: "note", kind: text, makeText: func(dst []byte, r *row) []byte {
			if noted := s.note(dst, r); len(noted) > len(dst) {
				return noted
			}
			return append(dst, "N/A"...)
		}},
	}
}
