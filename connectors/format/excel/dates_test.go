package excel

import "testing"

func TestSerialsKeepTheTimeThatTheirDigitsShow(t *testing.T) {
	const day = 45292 * microsPerDay
	for serial, want := range map[float64]int64{
		45292.041666666664:        day + 3600e6,
		45292.04166666667:         day + 3600e6,
		45292.0416666667:          day + 3600e6,
		45292.04166667:            day + 3600e6,
		45292 + 3600.000400/86400: day + 3600e6 + 400,
		45292 + 3600.123456/86400: day + 3600e6 + 123456,
		0.500000000046296:         43200e6 + 4,
		2958465 + 86399.999/86400: 2958466*microsPerDay - 1000,
	} {
		if got := serialMicros(serial); got != want {
			t.Errorf("%v: got %d, want %d", serial, got, want)
		}
	}
}
