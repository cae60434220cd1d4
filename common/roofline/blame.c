#include "roofline/blame.h"

#include "json/value.h"

#include <math.h>

void attainment_add(struct attainment *attainment, struct text roofline)
{
    double calls = json_get_real(roofline, "calls");
    double time = 1000 * json_get_real(roofline, "own_us");
    double ideal = 1000 * json_get_real(roofline, "ideal_us");
    symbol bound = json_get_symbol(roofline, "bound");
    const double usual_ridge = 100; /* FLOPs a byte, for a GPU that isn't known */
    attainment->time += time;
    attainment->ideal += isnan(ideal) ? 0 : ideal;
    attainment->unrated |= isnan(ideal);
    attainment->flops += calls * json_get_real(roofline, "flops");
    attainment->bytes += calls * json_get_real(roofline, "bytes");
    if (bound ? bound != symbol_of("memory") : json_get_real(roofline, "intensity") > usual_ridge)
        attainment->compute_bound += time;
}

void attainment_say_rate(const struct attainment *attainment, struct buf *out)
{
    bool computes = 2 * attainment->compute_bound > attainment->time;
    double rate = computes ? attainment->flops / attainment->time / 1e3 : attainment->bytes / attainment->time;
    if (isfinite(rate))
        buf_printf(out, "%.*f %s", rate < 9.995 ? 2 : rate < 99.95 ? 1 : 0, rate, computes ? "TFLOP/s" : "GB/s");
}

double attainment_share(const struct attainment *attainment)
{
    return attainment->unrated || !(attainment->time > 0) ? NAN : attainment->ideal / attainment->time;
}

double blame_hardware(const struct attainment sides[SIDES])
{
    if (isnan(attainment_share(&sides[SIDE_A])) || !(attainment_share(&sides[SIDE_B]) > 0))
        return NAN;
    return sides[SIDE_A].ideal / attainment_share(&sides[SIDE_B]) - sides[SIDE_B].time;
}

const char *blame_word(const struct attainment sides[SIDES])
{
    double share = blame_hardware(sides) / (sides[SIDE_A].time - sides[SIDE_B].time);
    return !isfinite(share) ? NULL : share < 0.25 ? "the kernel" : share > 0.75 ? "the hardware" : "both";
}
