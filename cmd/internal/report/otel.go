package report

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	metrics "go.opentelemetry.io/proto/otlp/metrics/v1"
	resources "go.opentelemetry.io/proto/otlp/resource/v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/rowdiff/rowdiff"
)

// Resource is the attributes that say whose metrics these are.
type Resource map[string]string

// ResourceFromEnv reads OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES.
func ResourceFromEnv() (Resource, error) {
	resource, err := otelPairs("OTEL_RESOURCE_ATTRIBUTES")
	if err != nil {
		return nil, err
	}
	resource["service.name"] = cmp.Or(os.Getenv("OTEL_SERVICE_NAME"), resource["service.name"], "rowdiff")
	return resource, nil
}

// otelPairs reads a variable of the form a=1,b=2. Its error quotes none of it, as headers hold secrets.
func otelPairs(variable string) (map[string]string, error) {
	pairs := map[string]string{}
	for entry := range strings.SplitSeq(os.Getenv(variable), ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		key, value, found := strings.Cut(entry, "=")
		key, keyErr := url.PathUnescape(strings.TrimSpace(key))
		value, valueErr := url.PathUnescape(strings.TrimSpace(value))
		if !found || key == "" || keyErr != nil || valueErr != nil {
			return nil, &rowdiff.ConfigError{
				Place: variable, Cause: "is not a list of key=value pairs",
				Fix: "separate the pairs with commas, and write a comma in a value as %2C and a percent sign as %25",
			}
		}
		pairs[key] = value
	}
	return pairs, nil
}

// Gauged is what has gauges: an *Outcome or a *NoVerdict. MetricsData is encoded exactly as
// OTLP's export request is, and its package does not bring in gRPC.
type Gauged interface {
	gauges(Resource) *metrics.MetricsData
}

// OTel writes the gauges as one line of OTLP JSON.
func OTel(w io.Writer, g Gauged, resource Resource) error {
	encoded, err := protojson.MarshalOptions{UseEnumNumbers: true}.Marshal(g.gauges(resource))
	if err != nil {
		return err
	}
	text, err := inertJSON(json.RawMessage(encoded)) // This also drops the spaces that protojson varies.
	if err == nil {
		_, err = io.WriteString(w, text+"\n")
	}
	return err
}

// metricsData gathers the gauges that have points, all taken at one time. Where the two have a
// key in common, the user's resource wins over the attributes that describe the run.
func metricsData(version string, at time.Time, run map[string]*common.AnyValue, resource Resource, gauges ...*metrics.Metric) *metrics.MetricsData {
	scope := &metrics.ScopeMetrics{Scope: &common.InstrumentationScope{Name: "rowdiff", Version: version}}
	for _, g := range gauges {
		points := g.GetGauge().DataPoints
		for _, point := range points {
			point.TimeUnixNano = uint64(at.UnixNano())
		}
		if len(points) > 0 {
			scope.Metrics = append(scope.Metrics, g)
		}
	}
	for key, value := range resource {
		run[strings.ToValidUTF8(key, "\uFFFD")] = otlpText(value)
	}
	owner := &resources.Resource{}
	for _, key := range slices.Sorted(maps.Keys(run)) {
		owner.Attributes = append(owner.Attributes, &common.KeyValue{Key: key, Value: run[key]})
	}
	return &metrics.MetricsData{ResourceMetrics: []*metrics.ResourceMetrics{{Resource: owner, ScopeMetrics: []*metrics.ScopeMetrics{scope}}}}
}

func gauge(name, unit, description string, points ...*metrics.NumberDataPoint) *metrics.Metric {
	return &metrics.Metric{Name: name, Unit: unit, Description: description, Data: &metrics.Metric_Gauge{Gauge: &metrics.Gauge{DataPoints: points}}}
}

func matchGauge(isMatch bool) *metrics.Metric {
	match := &metrics.NumberDataPoint_AsInt{}
	if isMatch {
		match.AsInt = 1
	}
	return gauge("rowdiff.diff.match", "", "1 if the tables were found to match, else 0.", &metrics.NumberDataPoint{Value: match})
}

func (o *Outcome) gauges(resource Resource) *metrics.MetricsData {
	rows := func(key, value string, n int64) *metrics.NumberDataPoint {
		return &metrics.NumberDataPoint{Attributes: []*common.KeyValue{{Key: key, Value: otlpText(value)}}, Value: &metrics.NumberDataPoint_AsInt{AsInt: n}}
	}
	var columns []*metrics.NumberDataPoint
	for _, column := range o.Columns {
		if !column.Key { // A zero is sent too, or a dashboard would keep the last count of a column that was mended.
			columns = append(columns, rows("rowdiff.column", column.Name, o.ColumnMismatches[column.Name]))
		}
	}
	ratio := &metrics.NumberDataPoint{Value: &metrics.NumberDataPoint_AsDouble{AsDouble: o.MismatchRatio}}
	return metricsData(o.Version, o.Finished, o.attributes(), resource,
		gauge("rowdiff.dataset.rows", "{row}", "Rows read from each side.",
			rows("rowdiff.side", "source", o.TotalRowsSource), rows("rowdiff.side", "target", o.TotalRowsTarget)),
		gauge("rowdiff.diff.rows", "{row}", "Rows that differ, by kind of change.",
			rows("rowdiff.change", "added", o.AddedCount), rows("rowdiff.change", "removed", o.RemovedCount), rows("rowdiff.change", "changed", o.ChangedCount)),
		gauge("rowdiff.column.mismatched_rows", "{row}", "Changed rows in each compared column.", columns...),
		gauge("rowdiff.diff.mismatch_ratio", "1", "Rows that differ, over the rows of the source.", ratio),
		matchGauge(o.IsMatch))
}

// attributes carries the warnings and the columns that were not compared. On the points
// they would start new series whenever they changed.
func (o *Outcome) attributes() map[string]*common.AnyValue {
	values := map[string]*common.AnyValue{"rowdiff.source": otlpText(o.SourceName), "rowdiff.target": otlpText(o.TargetName)}
	for key, list := range map[string][]string{
		"rowdiff.columns_only_in_source": o.ColumnsOnlyInSource, "rowdiff.columns_only_in_target": o.ColumnsOnlyInTarget,
		"rowdiff.columns_ignored": o.ColumnsIgnored, "rowdiff.columns_lost": o.ColumnsLost, "rowdiff.warnings": o.Warnings, "rowdiff.notes": o.Notes,
	} {
		if len(list) > 0 {
			array := &common.ArrayValue{}
			for _, text := range list {
				array.Values = append(array.Values, otlpText(text))
			}
			values[key] = &common.AnyValue{Value: &common.AnyValue_ArrayValue{ArrayValue: array}}
		}
	}
	return values
}

// otlpText mends text that is not UTF-8, for which a receiver would refuse the whole request.
func otlpText(text string) *common.AnyValue {
	return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: strings.ToValidUTF8(text, "\uFFFD")}}
}
