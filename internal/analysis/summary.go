package analysis

import (
	"time"

	"worthit/internal/analysis/stat"
	"worthit/internal/ledger"
	"worthit/runner"
)

// A Summary is all that a report says. Its JSON form is the JSON report, which
// docs/report.schema.json describes key by key. Shares are from 0 to 1,
// differences are arm minus baseline, a pass is every task once, and a nil
// pointer is a figure that is unknown or does not apply.
type Summary struct {
	Format       int      `json:"format"`
	Complete     bool     `json:"complete"`
	Trusted      bool     `json:"trusted"`
	Simulated    bool     `json:"simulated"`
	SpentUSD     *float64 `json:"spent_usd"` // everything: the pilot and abandoned work too
	SpentAtLeast bool     `json:"spent_at_least"`
	JudgeUSD     *float64 `json:"judge_usd"` // within SpentUSD; nil too with no judge
	JudgeAtLeast bool     `json:"-"`
	ReusedUSD    *float64 `json:"reused_usd"` // outside SpentUSD; nil too with nothing reused
	Reused       *Reused  `json:"-"`

	Run         Facts         `json:"run"`
	Arms        []*Arm        `json:"arms"`
	Comparisons []*Comparison `json:"comparisons"`
	Pick        *Pick         `json:"pick"` // with three arms or more, or a margin
	Gates       []Gate        `json:"gates"`
	Warnings    []Warning     `json:"warnings"`
	EarlyStop   *EarlyStop    `json:"early_stop"`
	Baseline    *Baseline     `json:"baseline"`
	Regrade     *Regrade      `json:"regrade"`
	Tags        []Tag         `json:"tags"`
	Tasks       []*Task       `json:"tasks"`
	Fields      []*Field      `json:"-"`
	Labels      *Labels       `json:"-"` // nil unless the truths are labels
	Analysed    []*Task       `json:"-"` // the tasks with a complete block

	settings  *ledger.Settings
	alpha     float64
	judging   Spend   // the judge's, with that on reused verdicts
	verdicts  int     // that it paid for
	badScores int     // attempts whose score is no number from 0 to 1
	sampled   bool    // the run stopped before it had tried every task
	faultless bool    // it is the second test, which leaves out what the plumbing did
	byUnit    []*Task // Analysed, unit by unit; nil when each task is a unit
	unitEnds  []int32 // into byUnit

	parts    int  // the run's own, after which a Ref is into the baseline
	unpaired bool // many imported attempts are missing from some arm
	held     bool // its CSV, or its baseline's, says that the report it was saved from held its gates

	armsLeftOut, tasksLeftOut int // as in ledger.Reuse

	earlierArms []int // those of Arms that are from the --baseline ledger
}

// Facts say what was run, and how much of it was analysed.
type Facts struct {
	Ledgers     []string  `json:"ledgers"`
	Started     time.Time `json:"started,omitzero"`
	Source      string    `json:"source"`
	Imported    *Import   `json:"imported,omitempty"`
	Shard       string    `json:"shard,omitempty"` // "1/4" when the report covers that shard alone
	Tasks       int       `json:"tasks"`           // with a complete block
	Units       int       `json:"units"`           // Tasks, with equal questions and the tasks of a group counted once
	Planned     int       `json:"planned_tasks"`
	PassTasks   int       `json:"tasks_per_pass"` // Tasks, or after an early stop all those that they were drawn from
	Repeats     int       `json:"repeats"`
	ByRepeat    []int     `json:"blocks_by_repeat"` // up to the last repeat that has any
	Seed        uint64    `json:"seed"`
	Concurrency int       `json:"concurrency"`
	Blocks      int       `json:"blocks"`
	LeftOut     int       `json:"blocks_left_out"`
	Confidence  float64   `json:"confidence"`        // of the intervals
	FirstOnly   bool      `json:"first_repeat_only"` // repeats were copies, so tests use one
	Metric      Metric    `json:"metric"`            // that decides
	Wanted      Metric    `json:"-"`                 // by the user; accuracy decides in its place where there are no scores
	Prefix      bool      `json:"-"`                 // some arm was asked for an answer line
	Scored      bool      `json:"-"`                 // some grader gave a score, and none a bad one
	Tools       bool      `json:"tools"`
	Notices     bool      `json:"notices"`         // some arm was given one
	Judge       string    `json:"judge,omitempty"` // the model that graded
	Rubric      string    `json:"-"`               // for the tasks that have none of their own
	JudgeCalled bool      `json:"-"`               // this judge, or one that the run had before

	Ceiling         *int   `json:"ceiling"`
	CeilingMeasured bool   `json:"ceiling_measured"` // by a pilot, which makes the run a stress test
	Meter           string `json:"meter"`
	Reserve         *int   `json:"reserve"`
	NudgeAt         int    `json:"-"` // the tokens spent when only Reserve is left

	Volume *int     `json:"volume"`    // requests a month, as the user gave them
	Value  *float64 `json:"value_usd"` // of a right answer over a wrong one, likewise

	PilotUSD  *float64 `json:"pilot_cost_usd"` // within the spend
	PilotOnly bool     `json:"-"`              // the experiment never began
	Flags     []string `json:"-"`              // of `worthit run`, for a fresh run of the same experiment
}

// An Arm is the figures of one arm's analysed attempts.
type Arm struct {
	Name     string        `json:"name"`
	Model    string        `json:"model"`
	Provider string        `json:"provider"`
	Effort   string        `json:"effort,omitempty"`
	Notice   runner.Notice `json:"notice,omitzero"`
	Agent    string        `json:"agent,omitempty"`
	Env      []string      `json:"env,omitempty"`
	Short    string        `json:"-"` // the name, within NameColumns
	Settings *ledger.Arm   `json:"-"`

	Attempts          int                       `json:"attempts"`
	Correct           int                       `json:"correct"`
	Submitted         int                       `json:"submitted"`
	SubmittedShare    float64                   `json:"-"`
	NonSubmitters     int                       `json:"-"`
	Accuracy          *float64                  `json:"accuracy"`
	AccuracyInterval  *stat.Interval            `json:"accuracy_interval"`
	SubmitterAccuracy *float64                  `json:"accuracy_among_submitters"` // description only
	MeanScore         *float64                  `json:"mean_score"`
	ScoreInterval     *stat.Interval            `json:"mean_score_interval,omitempty"`
	Confusion         map[string]map[string]int `json:"confusion,omitempty"` // by truth, and then by answer
	Fields            map[string]float64        `json:"fields,omitempty"`
	ByRepeat          []int                     `json:"correct_by_repeat"`
	Outcomes          map[runner.Outcome]int    `json:"outcomes"`
	ModelFaults       int                       `json:"-"` // among the errors
	PrefixMissing     int                       `json:"prefix_missing"`
	Thought           int                       `json:"showed_reasoning"`

	Requests     int      `json:"requests"` // that may have been billed
	WithoutUsage int      `json:"requests_without_usage"`
	FailedTries  int      `json:"failed_tries"`
	Input        *int     `json:"input_tokens"`
	Cached       *int     `json:"cached_tokens"`
	Output       *int     `json:"output_tokens"`
	Reasoning    *int     `json:"reasoning_tokens"`
	MeanInput    *float64 `json:"mean_input_tokens"` // of an attempt, as are the next three
	MeanOutput   *float64 `json:"mean_output_tokens"`
	MeanReasoned *float64 `json:"mean_reasoning_tokens"`
	MeanTurns    *float64 `json:"mean_turns"`
	Overhead     *int     `json:"overhead_tokens"`         // system message and tools, estimated; runs with tools only
	FirstInput   *float64 `json:"mean_first_input_tokens"` // measured: that overhead and the question

	Cost            *float64             `json:"cost_usd"`
	CostAtLeast     bool                 `json:"cost_at_least"`
	UncachedCost    *float64             `json:"uncached_cost_usd"`
	PassCost        *float64             `json:"cost_per_pass_usd"`
	UncachedPass    *float64             `json:"uncached_cost_per_pass_usd"`
	CostPerCorrect  *float64             `json:"cost_per_correct_usd"`
	MonthlyCost     *float64             `json:"monthly_usd"` // at Facts.Volume
	UncachedMonthly *float64             `json:"uncached_monthly_usd"`
	PricedBy        []runner.PriceSource `json:"priced_by"`

	Latency      *Spread `json:"latency_ms"`
	FirstToken   *Spread `json:"first_token_ms"`
	OutputSpread *Spread `json:"output_tokens_spread"`

	Dropped     *Drop   `json:"dropped"`                // if it is set, all the figures are of the blocks that the arm ran
	Budget      *Budget `json:"budget"`                 // runs under a ceiling
	DominatedBy string  `json:"dominated_by,omitempty"` // an arm that was cheaper and no worse

	spend                  Spend
	uncosted               bool     // some imported attempt was answered, and has no cost
	untimed                int      // imported attempts with no latency
	comparedPass           *float64 // PassCost, by [Spend.compared]
	looped, onlyReasoned   int      // attempts
	score, credit          int      // stat.Full for a pass; credit is by the metric that decides
	redrawn, redrawnCredit int      // the attempts that earned some after a lost reply, and how much
	thoughtOutput          int      // tokens of the attempts that showed reasoning
}

// A Spread describes a distribution. Percentiles interpolate.
type Spread struct {
	Min  float64 `json:"min"`
	P25  float64 `json:"p25"`
	P50  float64 `json:"p50"`
	P75  float64 `json:"p75"`
	P95  float64 `json:"p95"`
	Max  float64 `json:"max"`
	Mean float64 `json:"mean"`
}

// Budget is how an arm fared under the ceiling.
type Budget struct {
	Spent       *Spread  `json:"spent_tokens"`
	AtCeiling   int      `json:"cut_by_ceiling"`
	Crossed     int      `json:"crossed"` // the nudge's threshold, told or not
	Nudged      int      `json:"nudged"`
	Honoured    int      `json:"honoured"`       // nudged, and then came to a final reply
	WrapUp      *float64 `json:"wrap_up_tokens"` // the median after crossing, among those that came to one
	NeverNudged int      `json:"cut_off_never_nudged"`
}

// A Verdict is the result of a comparison, on these tasks.
type Verdict string

// No verdict says that the arms are equal.
const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	NoDifference Verdict = "no_difference_detected"
)

// A Comparison is one arm against its baseline.
type Comparison struct {
	Baseline      string `json:"baseline"`
	Arm           string `json:"arm"`
	BaselineIndex int    `json:"-"` // into Summary.Arms
	ArmIndex      int    `json:"-"`

	Difference   *float64       `json:"difference"`
	Interval     *stat.Interval `json:"interval"`
	WideInterval *stat.Interval `json:"wide_interval"` // for tasks like these
	PValues
	Adjusted *PValues `json:"adjusted,omitempty"` // by Holm, with two comparisons or more

	AccuracyVerdict *Verdict   `json:"accuracy_verdict"`
	Score           *ScoreTest `json:"score"` // nil where no grader gave one

	// These four go by the metric that decides. All other figures are of passes.
	Effect     Effect   `json:"-"`
	Verdict    *Verdict `json:"verdict"`
	Likely     bool     `json:"likely_on_similar_tasks"`
	Borderline bool     `json:"borderline"` // the test and the interval disagree about zero

	Blocks    int      `json:"blocks"`        // that count in both arms
	Stopped   bool     `json:"stopped_early"` // by the run's stop or the drop of either arm, so Interval is anytime-valid, at 99%
	GainUnder *float64 `json:"gain_under"`    // the early stop's margin, if it showed that; each end of Interval is then a one-sided 95% bound

	Detectable *float64 `json:"detectable_difference"`

	ExtraTasks         *float64       `json:"extra_tasks_per_pass"`
	ExtraTasksInterval *stat.Interval `json:"extra_tasks_interval"`
	ExtraSeconds       *float64       `json:"extra_seconds_per_pass"` // of waiting, one task after another
	ExtraCost          *float64       `json:"extra_cost_per_pass_usd"`
	InputChange        *float64       `json:"input_change"`

	CostRatio    *Estimate `json:"cost_ratio"`
	LatencyRatio *Estimate `json:"latency_ratio"`
	CostPerExtra *Estimate `json:"cost_per_extra_task_usd"` // only for a clear gain

	MonthlyNet *Estimate `json:"monthly_net_usd"` // Payoff.Net at Facts.Volume
	Payoff     *Payoff   `json:"payoff"`          // with a volume or a value

	Next    *Next    `json:"next"`
	Routing *Routing `json:"routing"`

	WithoutFaults *Comparison    `json:"-"` // set when the verdict is another without the blocks that hold a fault
	Proven        map[*Task]bool `json:"-"` // whose own difference survives Holm's correction over all tasks

	tally stat.Tally  // if Stopped
	nets  []*stat.Net // until Payoff is worked out
}

// PValues are two-sided.
type PValues struct {
	Fisher     float64 `json:"fisher_p"`
	Stratified float64 `json:"stratified_p"`
	SignFlip   float64 `json:"sign_flip_p"`
	Submitted  float64 `json:"submitted_fisher_p"`
}

// An Estimate is a figure with its interval, where there is one.
type Estimate struct {
	Value    float64        `json:"value"`
	Interval *stat.Interval `json:"interval"`
}

// Regrade lists the attempts whose outcome changed on being graded again.
type Regrade struct {
	Changes []Change `json:"changes"`
}

// A Change is one attempt's new outcome.
type Change struct {
	Task   string         `json:"task"`
	Repeat int            `json:"repeat"`
	Arm    string         `json:"arm"`
	From   runner.Outcome `json:"from"`
	To     runner.Outcome `json:"to"`
}
