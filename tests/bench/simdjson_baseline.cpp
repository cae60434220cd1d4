// The yardstick for the scanner: simdjson On-Demand reading five fields of every event of a Kineto file.
#include <cstdio>
#include <simdjson.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    simdjson::padded_string json = simdjson::padded_string::load(argv[1]);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(json);
    size_t events = 0;
    size_t bytes = 0;
    double time = 0;
    for (simdjson::ondemand::object event : document["traceEvents"]) {
        events++;
        for (simdjson::ondemand::field field : event) {
            simdjson::ondemand::raw_json_string key = field.key();
            if (key == "ph" || key == "cat" || key == "name")
                bytes += std::string_view(field.value()).size();
            else if (key == "ts" || key == "dur")
                time += double(field.value());
        }
    }
    std::printf("%zu %zu %g\n", events, bytes, time);
}
