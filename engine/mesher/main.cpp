// pinnate-mesher: carries out the engine's orders with Gmsh. geometry/mesh/solid/protocol.hpp describes them.
#include "base/child_process.hpp"
#include "mesher/solid.hpp"
#include "mesher/step_file.hpp"
#include "mesher/tetrahedra.hpp"

#include <algorithm>
#include <cstdio>
#include <poll.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

namespace pinnate::mesher {
namespace {

void send_answer(const std::string& message) {
    static std::FILE* const answers = fdopen(ChildProcess::answer_descriptor, "w");
    if (answers == nullptr || std::fwrite(message.data(), 1, message.size(), answers) != message.size() ||
        std::fflush(answers) != 0) {
        std::_Exit(EXIT_FAILURE);
    }
}

// Gmsh catches some exceptions itself and cannot pass others on, so the answer is sent from here.
void report_lack_of_memory() {
    const std::array<MessageLength, 1> length{sizeof(Outcome)};
    const Outcome outcome = Outcome::OutOfMemory;
    const bool sent = write(ChildProcess::answer_descriptor, length.data(), sizeof length) > 0 &&
                      write(ChildProcess::answer_descriptor, &outcome, sizeof outcome) > 0;
    std::_Exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

void lower_limit(int resource, rlim_t most) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    setrlimit(resource, &limit);
}

// An engine that is killed cannot kill this program, but its end of the pipe closes.
void end_with_engine() {
    pollfd orders{STDIN_FILENO, 0, 0};
    while (poll(&orders, 1, -1) <= 0) {
    }
    std::_Exit(EXIT_SUCCESS);
}

void start(const Limits& limits) {
    std::thread(end_with_engine).detach();
    std::set_new_handler(report_lack_of_memory);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_DATA, limits.bytes);
    gmsh::initialize(0, nullptr, false);
    gmsh::option::setNumber("General.Terminal", 0);
    // An error thrown in one of its parallel loops would end the program without a word.
    gmsh::option::setNumber("General.AbortOnError", 1);
    gmsh::option::setNumber("General.NumThreads", 1);
}

std::string carry_out(std::string_view order, Solid& solid) {
    switch (take<Order>(order)) {
    case Order::Start:
        if (std::string_view front = order; take<int>(front) != protocol_version) {
            return message_of(Outcome::OtherVersion);
        }
        start(take<Limits>(order));
        break;
    case Order::Build:
        solid.build(take<Construction>(order));
        break;
    case Order::Divide:
        return message_of(Outcome::Done, solid.divide(take<std::vector<Divider>>(order)));
    case Order::Imprint:
        solid.imprint(take<Imprints>(order));
        break;
    case Order::Mesh:
        return message_of(Outcome::Done, make_tetrahedra(take<Sizes>(order)));
    case Order::Read:
        return message_of(Outcome::Done, read_step_file(take<std::string>(order)));
    }
    return message_of(Outcome::Done);
}

std::string answer_to(std::string_view order, Solid& solid) {
    try {
        return carry_out(order, solid);
    } catch (const TooManyCells&) {
        return message_of(Outcome::TooManyCells);
    } catch (const std::exception& error) {
        return message_of(Outcome::Failed, std::string(error.what()));
    } catch (const std::string& error) {
        return message_of(Outcome::Failed, error);
    } catch (...) {
        return message_of(Outcome::Failed, std::string("an error in OpenCASCADE"));
    }
}

void serve() {
    Solid solid;
    for (MessageLength length = 0; std::fread(&length, sizeof length, 1, stdin) == 1;) {
        std::string order(length, '\0');
        if (std::fread(order.data(), 1, length, stdin) == length) {
            send_answer(answer_to(order, solid));
        }
    }
}

} // namespace
} // namespace pinnate::mesher

int main() {
    if (isatty(STDIN_FILENO) != 0) {
        std::fputs("pinnate-mesher is started by Pinnate, and has no use on its own.\n", stderr);
        return EXIT_FAILURE;
    }
    pinnate::mesher::serve();
}
