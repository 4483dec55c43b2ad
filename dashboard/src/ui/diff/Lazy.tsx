import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface Props {
  /** About how high the content is, in pixels. */
  height: number;
  isEager: boolean;
  children: ComponentChildren;
}

/** Lazy keeps room for its content, and draws that once it comes near the window. */
export function Lazy({ height, isEager, children }: Props) {
  const room = useRef<HTMLDivElement>(null);
  const [isNear, setIsNear] = useState(isEager);

  useEffect(() => {
    if (isNear || room.current === null) {
      return undefined;
    }
    const observer = new IntersectionObserver((seen) => setIsNear(seen.some((entry) => entry.isIntersecting)), {
      rootMargin: "1200px",
    });
    observer.observe(room.current);
    return () => observer.disconnect();
  }, [isNear]);

  return isNear ? children : <div ref={room} style={{ height: `${height}px` }} />;
}
