#include "driver/fix/statements.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace muster::driver {
namespace {

class StatementFinder {
public:
    explicit StatementFinder(std::span<const SourceToken> tokens) : code(tokens) {}

    std::vector<Statement> run() {
        while (at < code.size()) {
            if (is(at, "}"))
                closeBlock();
            else if (is(at, "case") || is(at, "default"))
                skipLabel();
            else
                readHead();
        }
        for (const Open& unclosed : open) statements[unclosed.index].last = code.size() - 1;
        return std::move(statements);
    }

private:
    using Kind = Statement::Kind;

    /// A statement whose end is still to come.
    struct Open {
        size_t index;
        std::string_view continuation; ///< "else" for an `if`, and "while" for a `do`.
    };

    bool is(size_t position, std::string_view text) const {
        return position < code.size() && code[position].text == text;
    }

    /// The position after a token, or after the whole bracket that it opens.
    size_t skip(size_t position) const {
        int depth = 0;
        for (; position < code.size(); ++position) {
            depth += is(position, "(") || is(position, "[") || is(position, "{") ? 1 : 0;
            depth -= is(position, ")") || is(position, "]") || is(position, "}") ? 1 : 0;
            if (depth <= 0) return position + 1;
        }
        return position;
    }

    void skipLabel() {
        while (at < code.size() && (!is(at, ":") || is(at + 1, ":") || is(at - 1, ":"))) ++at;
        ++at;
    }

    void begin(Kind kind, size_t first, std::string_view continuation = {}) {
        Statement statement{.kind = kind, .first = first, .last = at - 1, .lastOfHead = at - 1, .depth = open.size()};
        if (!open.empty()) {
            statement.parent = open.back().index;
            statements[open.back().index].lastChild = statements.size();
        }
        open.push_back({statements.size(), continuation});
        statements.push_back(statement);
    }

    /// Ends the innermost statement, and each around it that it was the body of.
    void end() {
        while (true) {
            statements[open.back().index].last = at - 1;
            open.pop_back();
            if (open.empty() || statements[open.back().index].kind == Kind::Block) return;
            std::string_view& continuation = open.back().continuation;
            if (continuation.empty() || !is(at, continuation)) continue;
            if (continuation == "else") {
                continuation = {};
                ++at;
                return;
            }
            at = std::min(skip(at + 1) + 1, code.size());
        }
    }

    void closeBlock() {
        while (!open.empty() && statements[open.back().index].kind != Kind::Block) open.pop_back();
        ++at;
        if (!open.empty()) end();
    }

    /// Whatever stands before a keyword belongs to its statement, as `[unroll]` or a macro for it does.
    void readHead() {
        const size_t first = at;
        for (; at < code.size() && !is(at, "}"); at = skip(at)) {
            if (is(at, ";")) {
                ++at;
                break;
            }
            if (is(at, "{") && at == first) {
                ++at;
                return begin(Kind::Block, first);
            }
            if (is(at, "{") && !is(at - 1, "=") && !is(at - 1, "return")) return begin(Kind::Definition, first);
            if (is(at, "do")) {
                ++at;
                return begin(Kind::Loop, first, "while");
            }
            const bool isLoop = is(at, "for") || is(at, "while");
            if (isLoop || is(at, "if") || is(at, "switch")) {
                const std::string_view continuation = is(at, "if") ? "else" : "";
                at = skip(at + 1);
                return begin(isLoop ? Kind::Loop : Kind::Branch, first, continuation);
            }
        }
        begin(Kind::Simple, first);
        end();
    }

    std::span<const SourceToken> code;
    size_t at = 0;
    std::vector<Statement> statements;
    std::vector<Open> open;
};

} // namespace

std::vector<Statement> findStatements(std::span<const SourceToken> code) { return StatementFinder(code).run(); }

} // namespace muster::driver
