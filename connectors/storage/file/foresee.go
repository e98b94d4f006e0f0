package file

import "slices"

// Misfits returns the format that a spec names or its suffix shows, and the options that
// the format does not take. It reads nothing, and finds none if only the content can tell.
func Misfits(spec *Spec) (format string, options []string) {
	chosen := choose(spec.Formats, spec.Format, nil, spec.Path)
	if chosen.Name != spec.Format && (spec.Format != "" || !slices.Contains(chosen.Suffixes, suffixOf(spec.Path))) {
		return "", nil
	}
	return chosen.Name, slices.DeleteFunc(spec.Options.Set(), func(option string) bool {
		return slices.Contains(chosen.Options, option) || slices.Contains(commonOptions(), option)
	})
}
