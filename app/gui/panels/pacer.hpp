#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include <algorithm>
#include <functional>

namespace pinnate::gui {

// Merges requests to redraw, and rests between redraws, so that drawing takes little from training.
class Pacer {
public:
    explicit Pacer(std::function<void()> redraw) {
        m_timer.setSingleShot(true);
        m_timer.callOnTimeout([this, redraw = std::move(redraw)] {
            m_since_redraw.start();
            redraw();
            m_rest_ms = std::clamp<qint64>(m_since_redraw.nsecsElapsed() * rest_per_work / 1'000'000, 80, 500);
        });
        m_since_redraw.start();
    }

    // For what the user did, and for results.
    void request_now() { m_timer.start(0); }

    // For progress.
    void request_soon() {
        if (!m_timer.isActive()) {
            m_timer.start(static_cast<int>(std::max<qint64>(0, m_rest_ms - m_since_redraw.elapsed())));
        }
    }

private:
    static constexpr int rest_per_work = 30;

    QTimer m_timer;
    QElapsedTimer m_since_redraw;
    qint64 m_rest_ms = 0;
};

} // namespace pinnate::gui
