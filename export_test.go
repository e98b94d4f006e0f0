package rowdiff

import "github.com/rowdiff/rowdiff/stream/settings"

// Tuning is what the tests vary, to show that it changes no result.
type Tuning = tuning

// Tuned returns options with a tuning.
func (o Options) Tuned(t Tuning) Options {
	o.tuning = t
	return o
}

// Tuning returns the options' own.
func (o *Options) Tuning() *Tuning { return &o.tuning }

// Blocks is what the tags of the settings cannot say.
var Blocks = blocks

// ForgetOrigin makes a parsed configuration equal to one that a program has filled in.
func (c *Config) ForgetOrigin() { c.origin = settings.Origin{} }
