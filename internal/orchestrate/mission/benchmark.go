package mission

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// measurement is what a benchmark prints last. Less is better.
type measurement struct {
	value float64
	unit  string
}

// benchmark runs the project's, for a baseline or against it.
func (a *attempt) benchmark(ctx context.Context) (string, error) {
	var stdout strings.Builder
	end, err := a.exec(ctx, a.ws.Config.Mission.Benchmark, &stdout)
	if err != nil {
		return "", err
	}
	if end.status != 0 {
		return "", errors.New(end.String())
	}

	now, found := parseMeasurement(stdout.String())
	if !found {
		return "", fmt.Errorf("the last line that %s prints has no number", end.command)
	}
	a.phase.Measure = &now.value
	a.phase.Unit = now.unit

	if a.step.DoneWhen.Engine == baseline {
		a.phase.Answer = fmt.Sprintf("%s measures %g, and less is better.", end.command, now.value)
		return fmt.Sprintf("the baseline is %g", now.value), nil
	}

	first := a.mission.chore(baseline)
	if first.Measure == nil {
		return "", errors.New("there is no baseline")
	}
	was := measurement{value: *first.Measure, unit: first.Unit}
	if err := now.checkGain(was, a.step.DoneWhen.minGain()); err != nil {
		return "", err
	}
	return fmt.Sprintf("the benchmark went from %g to %g", was.value, now.value), nil
}

// parseMeasurement returns the last number on the last line, and what follows it.
func parseMeasurement(output string) (m measurement, found bool) {
	const lastNumber = `(?:^|[\s=:])(\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)([^\d\n]*)\s*$`

	match := regexp.MustCompile(lastNumber).FindStringSubmatch(output)
	if match == nil {
		return measurement{}, false
	}
	value, err := strconv.ParseFloat(match[1], 64)
	if err != nil {
		return measurement{}, false // it has hundreds of digits
	}
	return measurement{value: value, unit: strings.TrimSpace(match[2])}, true
}

// checkGain refuses a measurement that is not some percent below an earlier one.
func (m measurement) checkGain(was measurement, percent int) error {
	if m.unit != was.unit {
		const message = "the benchmark measures %g %s, and the baseline is in another unit: %g %s"
		return fmt.Errorf(message, m.value, m.unit, was.value, was.unit)
	}
	if m.value >= was.value || m.value*100 > was.value*float64(100-percent) {
		const message = "the benchmark measures %g, which is not %d%% below the baseline of %g"
		return fmt.Errorf(message, m.value, percent, was.value)
	}
	return nil
}
